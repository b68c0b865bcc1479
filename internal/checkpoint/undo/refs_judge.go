package undo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A refJudge decides the refs of one worktree's directory.
type refJudge struct {
	*planner
	refStates
	in       *repo
	worktree gitstate.Worktree
	siblings map[string]gitstate.Verdict
	// underfoot has the reason for each own worktree's directory whose HEAD and branch stay.
	underfoot   map[string]string
	current     map[string]string // from the branches that own worktrees have now, to their directories
	lostRemotes map[string]bool
}

func (p *planner) newRefJudge(in *repo, w gitstate.Worktree, s refStates) refJudge {
	j := refJudge{planner: p, refStates: s, in: in, worktree: w, underfoot: map[string]string{}, current: map[string]string{}, lostRemotes: map[string]bool{}}
	j.siblings = p.reader.SiblingBranches(in.Repo, in.format, in.top.before, in.top.after, in.top.now)
	for _, own := range in.Worktrees {
		dir := p.at(own.Dir)
		if !own.IsOwn || !dir.now.IsDir() {
			continue
		}
		j.current[p.reader.Branch(in.format, own.Dir, dir.now)] = own.Dir
		was := p.reader.Branch(in.format, own.Dir, dir.before)
		switch {
		case p.movedSince(in, dir) || !dir.after.Exists():
			j.underfoot[own.Dir] = "it has been worked on since the run"
		case j.siblingHas(was) && was != p.reader.Branch(in.format, own.Dir, dir.now):
			j.underfoot[own.Dir] = "another worktree has the old branch checked out"
		}
	}
	return j
}

func (j refJudge) siblingHas(branch string) bool {
	return branch != "" && slices.ContainsFunc(j.in.Worktrees, func(w gitstate.Worktree) bool {
		dir := j.in.Find(j.reader, j.in.top.now, w.Dir)
		return !w.IsOwn && j.reader.Find(dir, "index").Exists() && j.reader.Branch(j.in.format, w.Dir, dir) == branch
	})
}

// decide says whether a ref goes back to its Old value, or else why not. There is
// no reason to give for one that the run did not move, or that never goes back.
func (j refJudge) decide(ref change.Ref) (goesBack bool, why string) {
	name := ref.Name
	changedByRun := ref.Old != j.after.Values[name]
	isMissing := ref.Old != "" && (ref.New == "" || j.lostItsFile(name))
	isWorktrees := j.worktree.Dir != j.in.Path || !strings.HasPrefix(name, "refs/")
	owner, isOwn := j.in.ownBranches[name]
	user := cmp.Or(j.current[name], owner.Dir)
	if isWorktrees {
		user, isOwn = j.worktree.Dir, j.worktree.IsOwn
	}
	verdict, isSiblings := j.siblings[name]
	switch {
	case isMissing && (j.Rebuilding || (j.Resuming && changedByRun)):
		return true, ""
	case !changedByRun || (isWorktrees && !isOwn):
		return false, ""
	case isCopy(name):
		return isMissing && j.lostAllOf(name), ""
	case !isMissing && verdict == gitstate.Worked && !j.isNamed(ref.GitDir+"/"+name) && (!isOwn || j.siblingHas(name)):
		return false, ""
	case ref.New != j.after.Values[name]:
		return false, changedLater
	case isMissing:
		return true, ""
	case j.in.held[user] != "":
		return false, ""
	case j.underfoot[user] != "" && (isWorktrees || j.current[name] != ""):
		return false, j.underfoot[user]
	case !j.in.IsShared() || isOwn || (isSiblings && verdict == gitstate.Idle) || j.isNamed(ref.GitDir+"/"+name):
		return true, ""
	}
	return false, isShared
}

// isCopy reports whether a ref only says what is elsewhere, or keeps objects for jj. To
// move it back would make it lie.
func isCopy(name string) bool {
	return slices.ContainsFunc([]string{"refs/remotes", "refs/prefetch", "refs/jj"}, func(dir string) bool { return fspath.Within(dir, name) })
}

// lostAllOf reports whether no ref is left of the remote that a ref belongs to.
func (j refJudge) lostAllOf(name string) bool {
	parts := strings.SplitN(name, "/", 4)
	remote := strings.Join(parts[:min(len(parts), 3)], "/")
	_, isKnown := j.lostRemotes[remote]
	if !isKnown {
		j.lostRemotes[remote] = !slices.ContainsFunc(gitstate.Names(j.now), func(other string) bool { return fspath.Within(remote, other) })
	}
	return j.lostRemotes[remote] || parts[1] == "jj"
}

// lostItsFile reports whether a ref shows the older value that is packed.
func (j refJudge) lostItsFile(name string) bool {
	packed := j.below(j.dir, "packed-refs")
	return packed.now.Exists() && snapshot.Same(packed.before, packed.now) && j.after.Values[name] == j.now.Values[name] &&
		j.before.Values[name] != "" && j.reader.Find(j.dir.before, name).IsFile() && !j.reader.Find(j.dir.now, name).Exists()
}
