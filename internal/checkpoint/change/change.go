// Package change says what differs between two snapshots, in a user's terms:
// files, refs, and files that something outside the boundary runs later.
package change

import (
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// Kind says what happened to a file.
type Kind string

// The kinds of change.
const (
	Added    Kind = "added"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
)

// A File is a changed file. A directory is listed only if its entries are not.
type File struct {
	Path          string
	Before, After snapshot.Entry
	Note          string
	IsGitDir      bool // it was added or deleted whole
}

// Kind returns what happened to the file.
func (f File) Kind() Kind {
	switch {
	case !f.Before.Exists():
		return Added
	case !f.After.Exists():
		return Deleted
	}
	return Modified
}

// IsDir reports whether the file is a directory in each state that has it.
func (f File) IsDir() bool {
	fits := func(e snapshot.Entry) bool { return !e.Exists() || e.Type == nofollow.Directory }
	return fits(f.Before) && fits(f.After)
}

// A Ref is a ref that was made, moved or deleted. A missing value is "".
type Ref struct {
	GitDir, Name string
	Old, New     string
	// Sibling is set if another worktree moved it.
	Sibling bool
}

// IsGutted reports whether a rebuildable directory has lost most of what it had.
func IsGutted(before, after snapshot.Entry) bool {
	keepsMost := after.Unsaved == snapshot.Rebuildable && (after.Size > before.Size/2 || before.Size == 0)
	return before.Unsaved == snapshot.Rebuildable && !before.RefillsItself() && !keepsMost
}

// A Set is all that differs between two snapshots.
type Set struct {
	Files     []File
	Refs      []Ref
	RunsLater []Alarm
}

type finder struct {
	*Judge
	linked []catalog.RunsLater // see linkedFromGit
	found  Set
}

// Find compares two snapshots.
func Find(r *gitstate.Reader, scope Scope, before, after snapshot.Entry) (Set, error) {
	if snapshot.Identical(before, after) {
		return Set{}, nil
	}
	f := &finder{Judge: NewJudge(r, scope, before, after)}
	f.linked = append(f.linkedFromGit(before), f.linkedFromGit(after)...)
	f.entries(nil, File{Before: before, After: after})
	f.found.RunsLater = groupAlarms(f.found.RunsLater)
	return f.found, r.Err()
}

// entries compares what is inside a directory, which may lie in a repository.
func (f *finder) entries(in *repoChanges, dir File) {
	for name, states := range f.reader.Zip(dir.Before, dir.After) {
		if !snapshot.Identical(states[0], states[1]) {
			f.compare(in, File{Path: snapshot.Join(dir.Path, name), Before: states[0], After: states[1]})
		}
	}
}

func (f *finder) compare(in *repoChanges, file File) {
	if f.isListed(file) && !f.IsRoutine(file) {
		f.checkRunsLater(in, file)
		f.add(in, file)
	}
	// If one side was not saved, nothing is known of what changed inside.
	isComparable := file.Before.Unsaved == snapshot.Saved && file.After.Unsaved == snapshot.Saved
	if !isComparable || (!file.Before.IsDir() && !file.After.IsDir()) {
		return
	}
	repo := f.Detect(f.reader, in.repo(), file.Path, file.Before, file.After)
	if repo != nil && !f.IsState(file.Path) {
		f.repository(in, repo, file)
	} else {
		f.entries(in, file)
	}
}

// isListed reports whether the entry itself is a change worth a line.
func (f *finder) isListed(file File) bool {
	isSocketOrNothing := func(e snapshot.Entry) bool { return !e.Exists() || e.Type == nofollow.Special }
	switch {
	case file.Before.RefillsItself() || (!file.Before.Exists() && file.After.RefillsItself()):
		return false
	case IsGutted(file.Before, file.After):
		return true
	case snapshot.Same(file.Before, file.After):
		return false
	case isSocketOrNothing(file.Before) && isSocketOrNothing(file.After):
		return false
	case file.IsDir() && file.Kind() != Modified:
		return len(f.reader.List(file.Before))+len(f.reader.List(file.After)) == 0
	}
	return true
}

func (f *finder) add(in *repoChanges, file File) {
	if in != nil && !in.lists(f.reader, file) {
		return
	}
	file.Note = describe(file.Before, file.After)
	f.found.Files = append(f.found.Files, file)
}

// NotSaved lists what a snapshot names but does not hold.
func NotSaved(r *snapshot.Reader, top snapshot.Entry) (files []File) {
	r.Walk("", top, func(path string, e snapshot.Entry) bool {
		if e.Unsaved != snapshot.Saved && e.Unsaved != snapshot.OtherCheckout && !e.RefillsItself() {
			files = append(files, File{Path: path, Before: e, Note: e.Unsaved.String()})
		}
		if e.Has(snapshot.Unsettled) {
			files = append(files, File{Path: path, Before: e, Note: "it kept changing, so the copy may be inconsistent"})
		}
		return true
	})
	return files
}
