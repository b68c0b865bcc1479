package undo

import (
	"slices"

	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/term"
)

// A repo is a git directory that is being planned.
//
// If nothing but the run has touched it, it is put back file by file, like any
// directory. Otherwise somebody may have built on what the run did. It is then
// mended: no object is removed, and refs are moved one by one, as git would.
type repo struct {
	*gitstate.Repo
	top     spot
	mending bool
	// rewinds is set if a ref, a log or the index goes back, to objects that a
	// "git gc" may have removed.
	rewinds bool
	// lostRefs has the directories whose packed refs or tables are put back whole.
	lostRefs []string
	unlisted int // steps that get no line of their own
}

// at returns the three states of a path in the repository.
func (in *repo) at(r *snapshot.Reader, path string) spot {
	return spot{
		path:   path,
		before: in.Find(r, in.top.before, path),
		after:  in.Find(r, in.top.after, path),
		now:    in.Find(r, in.top.now, path),
	}
}

// needsObjects reports whether path holds history that is put back if it is
// missing, even if the user named only the ref or the index that needs it.
func (in *repo) needsObjects(path string) bool {
	return in != nil && in.mending && in.rewinds && in.Role(path) == gitstate.Objects
}

// comesOrGoes reports whether the undo makes or removes the whole repository.
func (in *repo) comesOrGoes() bool {
	return in != nil && (!in.top.before.IsDir() || !in.top.now.IsDir())
}

// isBookkeeping reports whether a path means nothing to a user by itself.
func (in *repo) isBookkeeping(path string) bool {
	if in == nil {
		return false
	}
	_, rest := in.Split(path)
	role := in.Role(path)
	return in.comesOrGoes() || role == gitstate.Objects || role == gitstate.Sibling || gitstate.IsLog(rest) || gitstate.HoldsRefs(rest)
}

// inside is [planner.children] for a directory that may be a git directory.
func (p *planner) inside(outer *repo, at spot) (nodes []*node, emptied bool) {
	var around *gitstate.Repo
	if outer != nil {
		around = outer.Repo
	}
	found := p.Detect(p.reader, around, at.path, at.before, at.after, at.now)
	if found == nil {
		return p.children(outer, at)
	}
	in := &repo{Repo: found, top: at}
	isNew := !at.before.IsDir()
	in.mending = (in.Shared && !isNew) || !p.isSelected(at.path) || p.usedSince(at)
	if in.mending && isNew {
		p.leave(outer, at.path, "the run made this repository, and it has been used since or is only partly named")
		return nil, false
	}
	if in.mending && changedRefFormat(p.reader, at) {
		p.leave(outer, at.path, "it keeps its refs in another format now")
		return nil, false
	}
	p.selectLogs(in)
	if !isNew {
		p.refs(in)
	}
	own := in.at(p.reader, in.OwnDir)
	coversIndex := in.OwnDir != "" && p.isSelected(own.path+"/index")
	rewindsIndex := coversIndex && !p.sameIndex(own.path, own.before, own.after) && !p.sameIndex(own.path, own.before, own.now)
	in.rewinds = in.rewinds || rewindsIndex || p.cutLogs(in.at(p.reader, in.Path+"/logs"))

	linesBefore := len(p.plan.Steps)
	nodes, emptied = p.children(in, at)
	onlyIndex := len(nodes) == 1 && nodes[0].path == at.path+"/index" && nodes[0].want.Mode == nodes[0].have.Mode
	if onlyIndex && p.sameIndex(at.path, at.before, at.now) {
		p.plan.Steps = p.plan.Steps[:linesBefore]
		return nil, false
	}
	switch {
	case in.comesOrGoes() && !outer.comesOrGoes() && (at.before.IsDir() || emptied):
		p.show(nil, &node{path: at.path, want: at.before, have: at.now}, "a git directory")
	case in.unlisted > 0 && !outer.comesOrGoes():
		note := term.Count(in.unlisted, "change") + " to git's objects, logs and other records"
		p.plan.Steps = append(p.plan.Steps, Step{Action: Restore, Path: at.path, IsDir: true, Note: note})
	}
	return nodes, emptied
}

func (p *planner) sameIndex(dir string, a, b snapshot.Entry) bool {
	return gitstate.SameIndex(p.reader, dir, a, b)
}

// usedSince reports whether anything in a directory has been changed after the
// run, other than by an undo, or by git refreshing an index.
func (p *planner) usedSince(dir spot) bool {
	for name, states := range p.reader.Zip(dir.before, dir.after, dir.now) {
		at := spot{path: dir.path + "/" + name, before: states[0], after: states[1], now: states[2]}
		isAsLeft := snapshot.Identical(at.after, at.now) || snapshot.Identical(at.before, at.now)
		isUndos := name == p.plan.tempName || (!at.now.Exists() && (p.Resuming || p.Rebuilding))
		isRefreshed := name == "index" && !isAsLeft && p.sameIndex(dir.path, dir.after, dir.now)
		if isAsLeft || isUndos || isRefreshed {
			continue
		}
		isOldDirectory := at.now.IsDir() && slices.ContainsFunc(states[:2], snapshot.Entry.IsDir)
		if !isOldDirectory || p.usedSince(at) {
			return true
		}
	}
	return false
}
