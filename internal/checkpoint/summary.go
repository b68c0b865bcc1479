package checkpoint

import (
	"fmt"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// A Summary counts what a run changed.
type Summary struct {
	ID                       string
	Added, Modified, Deleted int
	// Refs leaves out the branches that other worktrees have checked out.
	Refs int
	// RunsLater is the absolute paths of the changed files that something
	// outside the boundary runs later.
	RunsLater []string

	// News are the steps since the last [Run.Save].
	News timeline.Timeline

	steps    int
	warnings []string
}

func count(changes change.Set) store.Counts {
	kinds := map[change.Kind]int{}
	for _, file := range changes.Files {
		kinds[file.Kind()]++
	}
	return store.Counts{Added: kinds[change.Added], Modified: kinds[change.Modified], Deleted: kinds[change.Deleted], Refs: len(changes.Refs)}
}

func summarize(r *store.Record, home string, changes change.Set) Summary {
	counts := count(changes)
	s := Summary{ID: r.ID, steps: r.Steps, Added: counts.Added, Modified: counts.Modified, Deleted: counts.Deleted}
	for _, ref := range changes.Refs {
		if !ref.Sibling {
			s.Refs++
		}
	}
	show := func(path string) string { return ShowPath(string(r.Root), home, path) }
	var pastBudget []string
	for _, file := range changes.Files {
		switch {
		case file.IsGitDir && file.Kind() == change.Deleted:
			s.warnings = append(s.warnings, "the git directory "+show(file.Path)+" was deleted")
		case change.IsGutted(file.Before, file.After):
			s.warnings = append(s.warnings, show(file.Path)+" was removed or emptied, and is in no checkpoint; to rebuild it: "+file.Before.Target)
		case file.After.Unsaved == snapshot.PastBudget:
			pastBudget = append(pastBudget, show(file.Path))
		}
	}
	if len(pastBudget) > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("the store had no room for %s as the run left them, such as %s; see contain prune",
			term.Count(len(pastBudget), "file"), pastBudget[0]))
	}
	for _, alarm := range changes.RunsLater {
		s.RunsLater = append(s.RunsLater, alarm.Path)
		s.warnings = append(s.warnings, fmt.Sprintf("%s was %s, and runs later outside the boundary (%s)", show(alarm.Path), alarm.Kind, alarm.Detail()))
	}
	return s
}

// Lines returns the messages for the end of a run: none if it changed nothing.
func (s Summary) Lines() []string {
	counts := CountText(store.Counts{Added: s.Added, Modified: s.Modified, Deleted: s.Deleted, Refs: s.Refs})
	if counts == "" {
		return s.warnings
	}
	if s.steps > 1 {
		counts += fmt.Sprintf(", in %d steps", s.steps)
	}
	return append([]string{fmt.Sprintf("run %s: %s; see contain changes, or contain undo", s.ID, counts)}, s.warnings...)
}

// CountText returns "2 files added, 1 deleted, 1 ref changed", or "" for nothing.
func CountText(c store.Counts) string {
	var parts []string
	add := func(n int, kind change.Kind) {
		switch {
		case n > 0 && len(parts) == 0:
			parts = append(parts, fmt.Sprintf("%s %s", term.Count(n, "file"), kind))
		case n > 0:
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	add(c.Added, change.Added)
	add(c.Modified, change.Modified)
	add(c.Deleted, change.Deleted)
	if c.Refs > 0 {
		parts = append(parts, term.Count(c.Refs, "ref")+" changed")
	}
	return strings.Join(parts, ", ")
}

// ShowPath writes a path for a terminal, relative to root if it lies there.
func ShowPath(root, home, path string) string {
	if path == root {
		return "."
	}
	if inside, found := strings.CutPrefix(path, root+"/"); found && root != "" {
		return term.Quote(inside)
	}
	if inHome, found := strings.CutPrefix(fspath.Shorten(home, path), "~/"); found {
		return "~/" + term.Quote(inHome)
	}
	return term.Quote(path)
}
