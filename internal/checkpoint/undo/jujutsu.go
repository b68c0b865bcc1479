package undo

import (
	"encoding/binary"
	"path"

	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// jujutsuHistory are the directories of .jj that operations and commits lie in.
var jujutsuHistory = []string{"repo/store", "repo/op_store", "repo/index"}

// surveyJujutsu decides a .jj directory. Its history stays. What goes back is which
// operation is the latest, together with the working copy's note of that.
func (p *planner) surveyJujutsu(at spot) {
	if path.Base(at.path) != ".jj" || !p.isCovered(at.path) {
		return
	}
	if !at.before.IsDir() && p.reader.Find(at.now, "repo").IsDir() {
		p.keepNewRepository(at)
		return
	}
	changes := new(int)
	p.decide(at.path, func(r *rule) { r.unlisted, r.summary = changes, &summary{changes, "jj", !at.now.IsDir()} })
	if !at.now.IsDir() || !at.before.IsDir() {
		p.selected = append(p.selected, at.path)
		return
	}
	heads, workingCopy := p.below(at, "repo/op_heads"), p.below(at, "working_copy")
	why := ""
	switch {
	case !p.reader.Differ(heads.before, heads.after) && !p.reader.Differ(workingCopy.before, workingCopy.after):
	case heads.before.IsDir() && len(p.reader.List(p.reader.Find(heads.now, "heads"))) == 0, !workingCopy.now.Exists():
		// It is broken as it is.
	case !p.isSelected(path.Dir(at.path)):
		why = "jj's operations go back only with the whole checkout"
	case p.hasOtherWorkspaces(at):
		why = "other workspaces may rely on jj's operations"
	case p.changedSince(heads) || p.changedSince(workingCopy):
		why = "jj has been used since the run"
	}
	goesBack := why == "" && p.decideGroup("jj's state", heads, workingCopy)
	if why != "" {
		p.hold(heads.path, workingCopy.path)
		p.leaveOperations(at, heads, why)
	}
	for _, name := range jujutsuHistory {
		p.decide(at.path+"/"+name, func(r *rule) { r.history, r.refills = true, goesBack })
	}
}

// leaveOperations names them, unless the files that go back are all that jj has noted.
func (p *planner) leaveOperations(at, heads spot, why string) {
	if heads.before.IsDir() && !p.reader.Differ(heads.before, heads.after) {
		return
	}
	for _, operation := range p.reader.List(p.reader.Find(heads.before, "heads")) {
		if len(operation.Name) > 12 {
			why += "; to go back to before it: jj op restore " + operation.Name[:12]
			break
		}
	}
	p.leave(Left{Path: at.path, Why: why})
}

// hasOtherWorkspaces also holds if the repository does not say. Its list of them is a
// protocol buffer, with one field of a given length for each.
func (p *planner) hasOtherWorkspaces(at spot) bool {
	index := p.below(at, "repo/workspace_store/index")
	for _, state := range []snapshot.Entry{index.before, index.now} {
		list, _ := p.reader.ReadFile(index.path, state) // it may not exist
		if len(list) == 0 {
			return true
		}
		if length, size := binary.Uvarint(list[1:]); length != uint64(len(list)-1-size) {
			return true
		}
	}
	return false
}
