package undo

import (
	"fmt"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

func isDirectory(e snapshot.Entry) bool { return e.Type == nofollow.Directory }

// children plans the entries of a directory, and reports whether the plan
// removes all that are there now.
func (p *planner) children(in *repo, dir spot) (nodes []*node, emptied bool) {
	emptied = true
	for name, states := range p.reader.Zip(dir.before, dir.after, dir.now) {
		at := spot{path: snapshot.Join(dir.path, name), before: states[0], after: states[1], now: states[2]}
		var n *node
		if name == p.plan.tempName && at.now.Exists() {
			n = &node{path: at.path, have: at.now}
		} else {
			n = p.visit(in, at)
		}
		if n != nil {
			nodes = append(nodes, n)
		} else if in != nil && at.path == in.Path+stashLog && p.isSelected(at.path) {
			p.leaveDroppedStashes(in, p.lostEntries(at))
		}
		stays := at.now.Exists() && (n == nil || n.want.Exists())
		emptied = emptied && !stays
	}
	return nodes, emptied
}

// visit plans one entry and all below it. It returns nil if it all stays.
func (p *planner) visit(in *repo, at spot) *node {
	isCovered := p.isSelected(at.path) || in.needsObjects(at.path) || p.isOnTheWay(at.path)
	isUntouched := snapshot.Identical(at.before, at.after) && !p.refills(in, at.path)
	if !isCovered || isUntouched || snapshot.Identical(at.before, at.now) {
		return nil
	}
	if isDirectory(at.before) && isDirectory(at.now) {
		return p.keptDirectory(in, at)
	}
	if in != nil {
		var mayChange bool
		at, mayChange = p.applyGitRules(in, at)
		if !mayChange {
			return nil
		}
	}
	isRoutine := p.IsRoutine(p.reader, change.File{Path: at.path, Before: at.before, After: at.after})
	if snapshot.Same(at.before, at.now) || (isRoutine && !p.isNamed(at.path)) {
		return nil
	}
	if !p.isRunsDoing(in, at) {
		if !p.runChanged(at) || in.isBookkeeping(at.path) {
			return nil
		}
		// Force never takes the files that were put in a directory later.
		forcible := !isDirectory(at.now)
		if !forcible || !p.Force {
			p.plan.Left = append(p.plan.Left, Left{Path: at.path, Why: changedLater, Forcible: forcible})
			return nil
		}
		if at.before.IsDir() {
			at.after = at.now // the directory comes back whole
		}
	}
	isOldSocket := at.before.Type == nofollow.Special && at.before.Unsaved == snapshot.Saved
	if isOldSocket {
		at.before = snapshot.Entry{} // its server will make a new one
	}
	why := p.obstacle(at)
	if why != "" {
		p.leave(in, at.path, why)
		return nil
	}
	return p.replacement(in, at)
}

// refills reports whether path is put back if it is missing, whoever removed it.
func (p *planner) refills(in *repo, path string) bool {
	if in != nil {
		return p.Rebuilding || in.needsObjects(path)
	}
	return p.Rebuilding && (fspath.Within(p.Root, path) || path == p.CommonDir)
}

// isRunsDoing reports whether the entry's present state is to be undone.
func (p *planner) isRunsDoing(in *repo, at spot) bool {
	changedByRun := !snapshot.Same(at.before, at.after)
	if !at.now.Exists() && (p.refills(in, at.path) || (p.Resuming && changedByRun)) {
		return true
	}
	// The entries of a directory are judged one by one.
	stillDirectory := isDirectory(at.after) && isDirectory(at.now)
	return changedByRun && (stillDirectory || snapshot.Same(at.after, at.now))
}

// runChanged reports whether the run changed more than timestamps here.
func (p *planner) runChanged(at spot) bool {
	if !snapshot.Same(at.before, at.after) {
		return true
	}
	if at.before.Hash == at.after.Hash {
		return false
	}
	for _, states := range p.reader.Zip(at.before, at.after) {
		if p.runChanged(spot{before: states[0], after: states[1]}) {
			return true
		}
	}
	return false
}

// obstacle says why an entry cannot be put back without a loss, or returns "".
func (p *planner) obstacle(at spot) string {
	switch {
	case at.before.Unsaved != snapshot.Saved:
		return "it was not saved (" + at.before.Unsaved.String() + ")"
	case at.now.Unsaved != snapshot.Saved:
		return "it cannot be saved first (" + at.now.Unsaved.String() + ")"
	case !at.before.Exists() && at.after.Marks&snapshot.MovedIn != 0 && !p.wasSaved(at.after):
		return "it was moved here from a place that was not saved"
	}
	return ""
}

// replacement plans an entry that changes its type or its contents.
func (p *planner) replacement(in *repo, at spot) *node {
	n := &node{path: at.path, want: at.before, have: at.now}
	emptied := true
	linesBefore := len(p.plan.Steps)
	if at.before.IsDir() || at.now.IsDir() {
		n.children, emptied = p.inside(in, at)
	}
	isSelected := p.isSelected(at.path) || in.needsObjects(at.path)
	mustStay := at.now.IsDir() && (!emptied || !isSelected)
	if mustStay && at.before.Exists() {
		p.leave(in, at.path, "a directory that is not empty is in its place")
	}
	switch {
	case len(n.children) == 0 && (mustStay || !isSelected):
		return nil
	case mustStay:
		n.want = n.have
		return n
	case !n.want.Exists() && !n.have.Exists():
		return nil
	}
	changesType := n.want.Exists() && n.have.Exists() && n.want.Type != n.have.Type
	if changesType || len(p.plan.Steps) == linesBefore {
		p.show(in, n, "")
	}
	return n
}

// keptDirectory plans a directory that was there before, and is there now.
func (p *planner) keptDirectory(in *repo, at spot) *node {
	n := &node{path: at.path, want: at.now, have: at.now}
	// An undo opens up directories while it works in them.
	wasOpenedUp := p.Resuming && at.now.Mode&ownerAccess == ownerAccess
	changedByRun := at.before.Mode != at.after.Mode
	modeDiffers := at.before.Mode != at.now.Mode && p.isSelected(at.path) && at.now.Unsaved != snapshot.MountPoint
	switch {
	case modeDiffers && (wasOpenedUp || (changedByRun && at.after.Mode == at.now.Mode)):
		n.want.Mode = at.before.Mode
		p.show(in, n, fmt.Sprintf("mode %03o", n.want.Mode))
	case modeDiffers && changedByRun:
		p.leave(in, at.path, changedLater)
	}
	if at.before.IsDir() && at.now.IsDir() && at.after.Unsaved == snapshot.Saved {
		n.children, _ = p.inside(in, at)
	} else if at.before.IsDir() {
		p.leave(in, at.path, "what the run left there could not be read")
	}
	if len(n.children) == 0 && n.want.Mode == n.have.Mode {
		return nil
	}
	return n
}
