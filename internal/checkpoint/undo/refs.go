package undo

import (
	"maps"
	"path"
	"slices"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A refUpdate is what git is to do in one worktree's directory.
type refUpdate struct {
	git.Update
	repo git.Repository
}

// refStates is the refs of one worktree's directory in the three snapshots.
type refStates struct {
	dir                spot
	before, after, now gitstate.State
}

func (p *planner) refStates(in *repo, dir spot) refStates {
	read := func(state snapshot.Entry) gitstate.State { return p.reader.Refs(in.format, dir.path, state) }
	return refStates{dir: dir, before: read(dir.before), after: read(dir.after), now: read(dir.now)}
}

func (s refStates) movedLater(name string) bool {
	value := s.now.Values[name]
	return value != s.after.Values[name] && value != s.before.Values[name] && value != "" && s.after.IsSound
}

// surveyRefs plans the refs of a repository, and those that its own worktrees keep.
func (p *planner) surveyRefs(in *repo) {
	for _, w := range in.Worktrees {
		dir := p.at(w.Dir)
		if (!w.IsOwn && w.Dir != in.Path) || !dir.before.IsDir() || !dir.now.IsDir() {
			continue
		}
		isTouched := p.reader.RefsDiffer(dir.before, dir.after) || p.Rebuilding
		if !isTouched || !p.reader.RefsDiffer(dir.before, dir.now) {
			continue
		}
		s := p.refStates(in, dir)
		config := p.below(in.top, "config")
		isSameFormat := p.reader.Format(in.Path, in.top.now) == in.format || !p.reader.Find(in.top.now, "objects").IsDir() || config.now.Size == 0
		if s.before.IsSound && s.now.IsSound && isSameFormat {
			p.moveRefs(in, w, s)
		} else {
			p.restoreRefFiles(in, dir)
		}
	}
}

// restoreRefFiles does without git, which is not installed or cannot read these refs.
func (p *planner) restoreRefFiles(in *repo, dir spot) {
	var members []spot
	for _, name := range []string{"refs", "HEAD", "packed-refs", "reftable", "logs"} {
		members = append(members, p.below(dir, name))
	}
	in.rewinds = p.decideGroup("git cannot be asked to move these refs", members...) || in.rewinds
}

// moveRefs plans the way from the present refs to the wanted ones.
func (p *planner) moveRefs(in *repo, w gitstate.Worktree, s refStates) {
	if !s.after.IsSound {
		s.after = s.now // somebody has repaired them
	}
	want := p.wantedRefs(in, w, s)
	update := refUpdate{repo: git.Repository{
		Format: in.format, Dir: w.Dir, Common: in.Path, Owner: fspath.Owner{UID: int(s.dir.now.UID), GID: int(s.dir.now.GID)},
	}}
	update.StashesFrom, update.StashesTo = s.now.Stashes, p.wantedStashes(in, s)
	if !slices.Equal(update.StashesFrom, update.StashesTo) {
		want[git.Stash] = ""
		if count := len(update.StashesTo); count > 0 {
			want[git.Stash] = update.StashesTo[count-1]
		}
		p.plan.Refs = append(p.plan.Refs, change.Ref{GitDir: w.Dir, Name: git.Stash, Old: s.now.Values[git.Stash], New: want[git.Stash]})
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if from := s.now.Values[name]; from != want[name] && name != git.Stash {
			update.Moves = append(update.Moves, git.Move{Name: name, From: from, To: want[name]})
			p.plan.Refs = append(p.plan.Refs, change.Ref{GitDir: w.Dir, Name: name, Old: from, New: want[name]})
			p.removed[w.Dir+"/"+name] = want[name] == ""
			if len(p.Paths) > 0 {
				p.selected = append(p.selected, w.Dir+"/logs/"+name)
			}
		}
	}
	in.wanted[w.Dir] = want
	if !update.IsEmpty() {
		p.plan.updates, in.rewinds = append(p.plan.updates, update), true
	}
}

func (p *planner) isRemoved(dir, ref string) bool { return p.removed[dir+"/"+ref] }

func (p *planner) restashes(dir string) bool {
	return slices.ContainsFunc(p.plan.updates, func(u refUpdate) bool { return u.repo.Dir == dir && !slices.Equal(u.StashesFrom, u.StashesTo) })
}

// wantedRefs returns the refs as they should be after the undo. One that goes has the value "".
func (p *planner) wantedRefs(in *repo, w gitstate.Worktree, s refStates) map[string]string {
	want := maps.Clone(s.now.Values)
	judge := p.newRefJudge(in, w, s)
	var restored []change.Ref
	for _, name := range gitstate.Names(s.before, s.after) {
		ref := change.Ref{GitDir: w.Dir, Name: name, Old: s.before.Values[name], New: s.now.Values[name]}
		if ref.Old == ref.New || name == git.Stash || !p.isSelected(w.Dir+"/"+name) {
			continue
		}
		switch goesBack, why := judge.decide(ref); {
		case goesBack && p.contest(w.Dir+"/"+name) != "":
			p.leave(Left{Path: w.Dir, Ref: ref, Why: p.contest(w.Dir + "/" + name), Forcible: true})
		case goesBack && ref.New == "":
			restored = append(restored, ref)
		case goesBack:
			want[name] = ref.Old
		case why != "":
			p.leave(Left{Path: w.Dir, Ref: ref, Why: why})
		}
	}
	// Git allows no ref whose name is a directory in another's.
	taken := map[string]bool{}
	for name, value := range want {
		for dir := path.Dir(name); dir != "." && value != ""; dir = path.Dir(dir) {
			taken[dir] = true
		}
	}
	for _, ref := range restored {
		clashes := taken[ref.Name]
		for dir := path.Dir(ref.Name); dir != "."; dir = path.Dir(dir) {
			clashes = clashes || want[dir] != ""
		}
		if clashes {
			p.leave(Left{Path: w.Dir, Ref: ref, Why: "another ref's name is in its way"})
		} else {
			want[ref.Name] = ref.Old
		}
	}
	return want
}

// wantedStashes returns the list as it should be after the undo, oldest first.
func (p *planner) wantedStashes(in *repo, s refStates) []string {
	stash := s.dir.path + "/" + git.Stash
	if !p.isSelected(stash) {
		return s.now.Stashes
	}
	log := p.below(s.dir, "logs/"+git.Stash)
	if log.before.Size > 0 && log.now.Size == 0 && s.before.Values[git.Stash] == s.now.Values[git.Stash] {
		return s.now.Stashes // only the log is missing, and comes back as a file
	}
	runs := gitstate.Without(s.after.Stashes, s.before.Stashes)
	newer := gitstate.Without(s.now.Stashes, s.before.Stashes)
	if !in.IsShared() || p.isNamed(stash) {
		newer = gitstate.Without(newer, runs)
	} else if len(gitstate.Without(newer, runs)) < len(newer) {
		p.leave(Left{Path: s.dir.path, Why: isShared, Ref: change.Ref{GitDir: s.dir.path, Name: git.Stash, Old: s.before.Values[git.Stash], New: s.now.Values[git.Stash]}})
	}
	old := s.before.Stashes
	if !p.Resuming && !p.Rebuilding {
		old = gitstate.Without(old, gitstate.Without(s.after.Stashes, s.now.Stashes)) // dropped since
	}
	return slices.Concat(old, newer)
}
