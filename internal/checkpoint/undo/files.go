package undo

import (
	"fmt"
	"path"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

func isDirectory(e snapshot.Entry) bool { return e.Type == nofollow.Directory }

// A zone is what an entry takes over from the directories that it lies in.
type zone struct {
	repo  *repo
	group *group
	// history is set where nothing is removed, since others may rely on it.
	history bool
	// refills is set where what is missing comes back, whoever removed it.
	refills bool
	// unlisted counts the changes that mean nothing to a user one by one. If it is
	// set, they get no lines, and are not named if they are left.
	unlisted *int
}

// children plans the entries of a directory, and reports whether the plan
// removes all that are there now.
func (p *planner) children(z zone, dir spot) (nodes []*node, emptied bool) {
	var refilling []*node
	remaining := len(p.reader.List(dir.now))
	for _, at := range p.entries(dir) {
		var n *node
		switch {
		case strings.HasPrefix(path.Base(at.path), p.plan.tempPrefix()) && at.now.Exists():
			n = &node{path: at.path, have: at.now}
			n.have.Unsaved = snapshot.Rebuildable // so it goes whole
		case at.now.RefillsItself() && !at.before.Exists():
			refilling = append(refilling, &node{path: at.path, have: at.now})
			remaining--
		default:
			n = p.visit(z, at)
		}
		if n != nil {
			nodes = append(nodes, n)
		}
		if n != nil && n.have.Exists() && !n.want.Exists() {
			remaining--
		}
	}
	if remaining == 0 && !isDirectory(dir.before) {
		nodes = append(nodes, refilling...) // they go only with their directory
	}
	return nodes, remaining == 0
}

// visit plans one entry and all below it. It returns nil if it all stays.
func (p *planner) visit(z zone, at spot) *node {
	z, at, stays := p.applyRules(z, at)
	isUntouched := snapshot.Identical(at.before, at.after) && !z.refills
	if stays || isUntouched || snapshot.Identical(at.before, at.now) || !p.isCovered(at.path) {
		return nil
	}
	if at.before.Mode != at.after.Mode && at.now.Mode == at.after.Mode|at.after.AccessToRead() {
		at.after.Mode = at.now.Mode // as a scan leaves it that is killed, or someone who takes a look
	}
	if at.before.Unsaved == snapshot.Rebuildable {
		p.nameIfGutted(z, at)
		return nil
	}
	if isDirectory(at.before) && isDirectory(at.now) {
		return p.keptDirectory(z, at)
	}
	if snapshot.Same(at.before, at.now) {
		return nil
	}
	if n, isHandled := p.visitState(z, at); isHandled {
		return n
	}
	if z.repo != nil && z.group == nil && p.isList(z.repo, at) {
		return p.mergeLines(z, at)
	}
	if !p.isRunsDoing(z, at) {
		// Force never takes the files that were put in a directory later.
		forcible := !isDirectory(at.now)
		if !p.reader.Differ(at.before, at.after) || p.isRoutine(z, at) {
			return nil
		}
		if !forcible || !p.Force || z.unlisted != nil {
			p.leaveIn(z, Left{Path: at.path, Why: changedLater, Forcible: forcible})
			return nil
		}
		at.after = at.now // a directory comes back whole
	}
	if at.before.Type == nofollow.Special && at.before.Unsaved == snapshot.Saved {
		at.before = snapshot.Entry{} // its server will make a new socket
	}
	if why, forcible := p.obstacle(z, at); why != "" && (!forcible || !p.Force) {
		p.leaveIn(z, Left{Path: at.path, Why: why, Forcible: forcible})
		return nil
	}
	return p.replacement(z, at)
}

// applyRules narrows the usual rule for an entry. It may put the entry's present
// state down to the run.
func (p *planner) applyRules(z zone, at spot) (_ zone, _ spot, stays bool) {
	z.refills = z.refills || (p.Rebuilding && (at.path == p.Root || at.path == p.CommonDir || at.path == p.GitDir))
	rule := p.rules[at.path]
	if rule.group != nil {
		z.group, at.after = rule.group, at.now
	}
	z.history, z.refills = z.history || rule.history, z.refills || rule.refills
	if rule.unlisted != nil {
		z.unlisted = rule.unlisted
	}
	if rule.stays {
		return z, at, true
	}
	if in := p.repos[at.path]; in != nil {
		z.repo, z.history = in, false
	} else if z.repo != nil {
		z, at, stays = p.applyGitRules(z, at)
	}
	if z.history && at.before.Exists() && !at.before.IsDir() {
		z.history = false // what has taken a file's place is no history
	}
	return z, at, stays || (z.history && !at.before.Exists())
}

// nameIfGutted says how to get back a rebuildable directory that has lost its contents.
func (p *planner) nameIfGutted(z zone, at spot) {
	wasGutted := change.IsGutted(at.before, at.after) || z.refills
	if wasGutted && change.IsGutted(at.before, at.now) && !p.judge.IsRoutine(at.change()) {
		p.leaveIn(z, Left{Path: at.path, Why: "it was not saved; to rebuild it: " + at.before.Target})
	}
}

// isRunsDoing reports whether the entry's present state is to be undone.
func (p *planner) isRunsDoing(z zone, at spot) bool {
	changedByRun := !snapshot.Same(at.before, at.after)
	if !at.now.Exists() && (z.refills || (p.Resuming && changedByRun)) {
		return true
	}
	// The entries of a directory are judged one by one.
	stillDirectory := isDirectory(at.after) && isDirectory(at.now)
	return changedByRun && (stillDirectory || snapshot.Same(at.after, at.now))
}

// obstacle says why an entry cannot be put back without a loss, or returns "".
func (p *planner) obstacle(z zone, at spot) (why string, forcible bool) {
	isRunsBuild := at.now.Unsaved == snapshot.Rebuildable && at.after.Unsaved == snapshot.Rebuildable
	if at.now.Type == nofollow.Regular && z.group == nil {
		if writer := p.users().Writer(at.path); writer != "" {
			return writer + " has it open for writing", false
		}
	}
	switch {
	case at.before.Unsaved != snapshot.Saved:
		return "it was not saved (" + at.before.Unsaved.String() + ")", false
	case at.now.Has(snapshot.Mounted) && (!at.now.IsFile() || !at.before.Has(snapshot.Mounted)):
		return "a file system is mounted there", false
	case !at.before.Exists() && at.after.Has(snapshot.MovedIn) && !p.wasSaved(at.after):
		return "it was moved here from a place that was not saved", false
	case at.now.Unsaved != snapshot.Saved && !isRunsBuild:
		return "it cannot be saved first (" + at.now.Unsaved.String() + ")", at.now.Unsaved == snapshot.PastBudget
	case p.contest(at.path) != "":
		return p.contest(at.path), true
	case at.before.Has(snapshot.Unsettled) && at.now.Exists() && z.group == nil:
		return "it kept changing while it was saved", true
	}
	return "", false
}

// replacement plans an entry that changes its type or its contents.
func (p *planner) replacement(z zone, at spot) *node {
	n := &node{path: at.path, want: at.before, have: at.now, group: z.group}
	// Git compares an index's own time with those in it.
	n.keepsTime = z.repo != nil && z.repo.isIndex(at.path)
	emptied := true
	linesBefore := len(p.plan.Actions)
	if at.before.IsDir() || at.now.IsDir() {
		n.children, emptied = p.inside(z, at)
	}
	isSelected := p.isSelected(at.path) && (len(n.children) > 0 || !p.isRoutine(z, at))
	mustStay := at.now.IsDir() && (!emptied || !isSelected)
	if mustStay && at.before.Exists() {
		p.leaveIn(z, Left{Path: at.path, Why: "a directory that is not empty is in its place"})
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
	if changesType || len(p.plan.Actions) == linesBefore {
		p.show(z, n, "")
	}
	return n
}

// keptDirectory plans a directory that was there before, and is there now.
func (p *planner) keptDirectory(z zone, at spot) *node {
	n := &node{path: at.path, want: at.now, have: at.now}
	isOtherDisk := func(e snapshot.Entry) bool {
		return e.Exists() && e.Has(snapshot.Mounted) != at.before.Has(snapshot.Mounted)
	}
	// Format 1 did not mark mounts, and left out all but those that were areas.
	if (isOtherDisk(at.after) || isOtherDisk(at.now)) && (at.before.Has(snapshot.Mounted) || at.now.Inode != at.before.Inode) {
		p.leaveIn(z, Left{Path: at.path, Why: "a file system has been mounted or unmounted there"})
		return nil
	}
	// An undo opens up directories while it works in them.
	wasOpenedUp := p.Resuming && at.now.Mode == at.after.Mode|ownerAccess
	changedByRun := !snapshot.SameMetadata(at.before, at.after)
	differs := !snapshot.SameMetadata(at.before, at.now) && p.isSelected(at.path)
	switch {
	case differs && (wasOpenedUp || (changedByRun && (snapshot.SameMetadata(at.after, at.now) || p.Resuming))):
		var notes []string
		if at.before.Mode != at.now.Mode {
			n.want.Mode, notes = at.before.Mode, []string{fmt.Sprintf("mode %03o", at.before.Mode)}
		}
		if !snapshot.SameAttributes(at.before, at.now) {
			n.want.Attributes, notes = at.before.Attributes, append(notes, "extended attributes or ACL")
		}
		p.show(z, n, strings.Join(notes, ", "))
	case differs && changedByRun && at.after.Exists():
		p.leaveIn(z, Left{Path: at.path, Why: changedLater})
	}
	if at.before.IsDir() && at.now.IsDir() && at.after.Unsaved == snapshot.Saved {
		n.children, _ = p.inside(z, at)
	} else if at.before.IsDir() {
		p.leaveIn(z, Left{Path: at.path, Why: "what the run left there could not be read"})
	}
	if len(n.children) == 0 && snapshot.SameMetadata(n.want, n.have) {
		return nil
	}
	return n
}

// inside is children, with one line for the unlisted changes of a repository.
func (p *planner) inside(z zone, at spot) (nodes []*node, emptied bool) {
	nodes, emptied = p.children(z, at)
	if store := p.rules[at.path].summary; store != nil && *store.changes > 0 {
		p.plan.Actions = append(p.plan.Actions, Action{Verb: Restore, Path: at.path, IsDir: true, Note: store.note()})
	}
	return nodes, emptied
}

func (p *planner) leaveIn(z zone, left Left) {
	if z.unlisted == nil {
		p.leave(left)
	}
}

// show adds a line for a node to the plan.
func (p *planner) show(z zone, n *node, note string) {
	action := Action{Verb: Restore, Path: n.path, IsDir: isDirectory(n.want), Note: note}
	if !n.want.Exists() {
		action.Verb, action.IsDir = Remove, isDirectory(n.have)
	}
	if z.unlisted != nil {
		*z.unlisted++
		return
	}
	p.plan.Actions = append(p.plan.Actions, action)
}
