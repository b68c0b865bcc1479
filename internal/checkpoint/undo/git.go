package undo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A repo is a git directory that is being planned.
type repo struct {
	*gitstate.Repo
	top      spot
	format   git.Format
	unlisted *int
	// isWhole is set if it is missing, and comes back as it was.
	isWhole bool
	// rewinds is set if a ref or an index goes back, to objects that "git gc" may have removed.
	rewinds bool
	// held has the reason for each worktree, by its directory, whose state stays.
	held map[string]string
	// wanted has the refs as git will leave them, for each directory in which it moves some.
	wanted map[string]map[string]string
	// ownBranches are those that the run's own worktrees had checked out, before or after it.
	ownBranches map[string]gitstate.Worktree
}

func (in *repo) isIndex(file string) bool {
	_, rest := in.Split(file)
	return gitstate.RoleOf(rest) == gitstate.Index
}

// surveyGit returns the repository at a spot, with its refs decided, or nil.
func (p *planner) surveyGit(outer *repo, at spot) *repo {
	var around *gitstate.Repo
	if outer != nil {
		around = outer.Repo
	}
	found := p.Detect(p.reader, around, at.path, at.before, at.after, at.now)
	if found == nil {
		return nil
	}
	in := &repo{
		Repo: found, top: at, format: p.reader.Format(at.path, at.before), unlisted: new(int), isWhole: !at.now.IsDir(),
		held: map[string]string{}, wanted: map[string]map[string]string{}, ownBranches: map[string]gitstate.Worktree{},
	}
	if !at.before.IsDir() {
		if p.hasObjects(at.now) {
			p.keepNewRepository(at)
		}
		in.isWhole = true
	}
	p.repos[at.path] = in
	if outer != nil && outer.isWhole {
		in.unlisted = outer.unlisted
	} else {
		p.decide(at.path, func(r *rule) { r.summary = &summary{in.unlisted, "git", in.isWhole} })
	}
	switch {
	case !p.isCovered(at.path) && !slices.ContainsFunc(in.Worktrees[1:], func(w gitstate.Worktree) bool { return p.isCovered(w.Checkout) }):
	case in.isWhole:
		p.selected = append(p.selected, at.path)
	default:
		for _, w := range in.Worktrees {
			p.surveyWorktree(in, w)
		}
		p.surveyRefs(in)
		p.surveyObjects(in)
	}
	return in
}

func (p *planner) hasObjects(repo snapshot.Entry) (found bool) {
	p.reader.Walk("objects", p.reader.Find(repo, "objects"), func(_ string, e snapshot.Entry) bool {
		found = found || !e.IsDir()
		return !found
	})
	return found
}

// keepNewRepository leaves one that the run made, with its checkout if that is new too.
func (p *planner) keepNewRepository(at spot) {
	kept := at.path
	if strings.HasPrefix(path.Base(kept), ".") && !p.reader.At(p.Before, path.Dir(kept)).Exists() {
		kept = path.Dir(kept)
	}
	if !p.rules[kept].stays && p.isCovered(kept) {
		p.leave(Left{Path: kept, Why: "the run made this repository, and undo deletes no history; delete it if you do not need it"})
	}
	p.hold(kept, at.path)
}

// surveyObjects has all the history come back that the undo could make needed.
func (p *planner) surveyObjects(in *repo) {
	for _, w := range in.Worktrees {
		dir := p.at(w.Dir)
		rewindsIndex := w.IsOwn && p.isSelected(w.Dir+"/index") && p.reader.Differ(p.reader.Find(dir.before, "index"), p.reader.Find(dir.after, "index"))
		logs := p.below(dir, "logs")
		in.rewinds = in.rewinds || rewindsIndex || (p.isCovered(logs.path) && p.reader.Differ(logs.before, logs.after))
		for _, e := range p.reader.List(dir.before) {
			if gitstate.RoleOf(e.Name) == gitstate.Objects && len(p.Paths) > 0 && in.rewinds {
				p.selected = append(p.selected, w.Dir+"/"+e.Name)
			}
		}
	}
	if in.rewinds {
		p.selected = append(p.selected, in.Path+"/objects")
	}
}

// surveyWorktree decides whether the state of one of the run's own worktrees stays.
func (p *planner) surveyWorktree(in *repo, w gitstate.Worktree) {
	dir := p.at(w.Dir)
	if !w.IsOwn {
		return
	}
	for _, state := range []snapshot.Entry{dir.before, dir.after} {
		in.ownBranches[p.reader.Branch(in.format, w.Dir, state)] = w
	}
	delete(in.ownBranches, "")
	if w.Dir != in.Path && dir.before.Exists() != dir.now.Exists() {
		p.surveyLinkedWorktree(in, w, dir)
		return
	}
	operation := spot{w.Dir, gitstate.Operation(p.reader, dir.before), gitstate.Operation(p.reader, dir.after), gitstate.Operation(p.reader, dir.now)}
	isInvolved := p.reader.Differ(operation.before, operation.after) || operation.now.Exists()
	if !isInvolved || (!p.reader.Differ(dir.before, dir.after) && !p.reader.RefsDiffer(in.top.before, in.top.after)) {
		return
	}
	switch {
	case p.changedSince(operation) || p.workedSince(in, w, dir):
		in.held[w.Dir] = "a rebase, merge or the like has gone on there since the run"
		if operation.now.Exists() {
			p.holdTracked(in, w, dir)
		}
	case !p.isSelected(w.Dir) || !p.isSelected(cmp.Or(w.Checkout, w.Dir)):
		in.held[w.Dir] = "an unfinished rebase, merge or the like goes back only with the whole run"
	default:
		return
	}
	p.leave(Left{Path: w.Dir, Why: in.held[w.Dir]})
}

// surveyLinkedWorktree keeps a worktree that comes or goes together with git's record of it.
func (p *planner) surveyLinkedWorktree(in *repo, w gitstate.Worktree, dir spot) {
	checkout := p.at(w.Checkout)
	if !p.isSelected(w.Checkout+"/.git") && !p.isCovered(w.Dir) {
		in.held[w.Dir] = "its worktree stays"
		return
	}
	p.selected = append(p.selected, w.Dir, w.Checkout)
	if dir.before.Exists() || !dir.after.Exists() {
		return
	}
	user := p.users().Within(w.Checkout)
	if user == "" && (p.changedSince(checkout) || p.workedSince(in, w, dir)) {
		user = "somebody"
	}
	if user != "" {
		in.held[w.Dir] = "its worktree is in use"
		p.leave(Left{Path: w.Checkout, Why: "the run added this worktree, and " + user + " works there now"})
		p.hold(w.Checkout, w.Dir)
	}
}

// workedSince reports whether a worktree has moved HEAD or its branch, or staged something, since the run.
func (p *planner) workedSince(in *repo, w gitstate.Worktree, dir spot) bool {
	return p.movedSince(in, dir) || (p.reader.Find(dir.now, "index").Exists() &&
		!p.reader.SameIndex(in.Repo, in.format, w.Dir, dir.after, dir.now) && !p.reader.SameIndex(in.Repo, in.format, w.Dir, dir.before, dir.now))
}

func (p *planner) movedSince(in *repo, dir spot) bool {
	if !p.reader.RefsDiffer(dir.after, dir.now) && !p.reader.RefsDiffer(in.top.after, in.top.now) {
		return false
	}
	own := p.refStates(in, dir)
	return own.movedLater("HEAD") || p.refStates(in, in.top).movedLater(own.now.Branch())
}

// holdTracked leaves the files that an unfinished operation works on.
func (p *planner) holdTracked(in *repo, w gitstate.Worktree, dir spot) {
	for _, state := range []snapshot.Entry{dir.before, dir.now} {
		index, _ := p.reader.Index(in.Repo, in.format, w.Dir, state) // with no git, nobody has gone on either
		for _, file := range index.Paths() {
			p.hold(w.Checkout + "/" + file)
		}
	}
}
