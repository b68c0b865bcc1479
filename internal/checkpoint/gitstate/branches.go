package gitstate

import (
	"strings"

	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A Verdict says whether a sibling worked during a run.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota // it keeps no log
	Idle
	Worked
)

// siblingMoved says whether a worktree moved its HEAD or its branch between two states of its directory.
func (r *Reader) siblingMoved(g *Repo, w Worktree, before, after snapshot.Entry) Verdict {
	was, is := r.Find(before, "logs/HEAD"), r.Find(after, "logs/HEAD")
	if tables := r.Find(before, "reftable"); tables.IsDir() {
		if !r.Differ(tables, r.Find(after, "reftable")) {
			return Idle
		}
		if w.Dir != g.Path {
			return Worked
		}
		// The main worktree's log shares its tables with every ref.
		was, is = r.Find(before, "index"), r.Find(after, "index")
		if snapshot.Same(was, is) {
			return Unknown
		}
		return Worked
	}
	switch {
	case !before.Exists() || len(Without(r.Lines(w.Dir+"/logs/HEAD", is), r.Lines(w.Dir+"/logs/HEAD", was))) > 0:
		return Worked
	case was.IsFile() && is.IsFile():
		return Idle
	}
	return Unknown
}

// SiblingBranches returns the refs that siblings have checked out in any of the
// repository's states, each with whether its worktree moved it. The first two states
// are those before and after a run.
func (r *Reader) SiblingBranches(g *Repo, format git.Format, states ...snapshot.Entry) map[string]Verdict {
	branches := map[string]Verdict{}
	for _, w := range g.Worktrees {
		if w.IsOwn {
			continue
		}
		verdict := r.siblingMoved(g, w, g.Find(r, states[0], w.Dir), g.Find(r, states[1], w.Dir))
		for _, state := range states {
			// A bare repository has a HEAD, but nothing checked out.
			if dir := g.Find(r, state, w.Dir); r.Find(dir, "index").Exists() {
				branch := r.Branch(format, w.Dir, dir)
				branches[branch] = max(branches[branch], verdict)
			}
		}
	}
	delete(branches, "")
	return branches
}

// Branch returns the ref that one state of a worktree's directory has checked out, or "".
func (r *Reader) Branch(format git.Format, dir string, state snapshot.Entry) string {
	if format.Reftable {
		return r.Refs(format, dir, state).Branch()
	}
	for _, line := range r.Lines(dir+"/HEAD", r.Find(state, "HEAD")) {
		return git.Refs{Values: map[string]string{"HEAD": strings.TrimSpace(line)}}.Branch()
	}
	return ""
}
