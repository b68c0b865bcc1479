package undo

import (
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/settings"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/term"
)

// isRoutine reports whether an entry stays as its own program left it.
func (p *planner) isRoutine(z zone, at spot) bool {
	return z.group == nil && !p.isNamed(at.path) && p.judge.IsRoutine(at.change())
}

// visitState handles a file in a program's state that is not to go back whole.
func (p *planner) visitState(z zone, at spot) (n *node, isHandled bool) {
	if at.before.IsDir() || at.now.IsDir() || z.group != nil || p.isNamed(at.path) {
		return nil, false
	}
	if p.judge.IsRoutine(at.change()) {
		return nil, true
	}
	begunAnew := p.judge.IsBegunAnew(at.change())
	n, isHandled = p.revertKeys(z, at)
	// Taking a key back may be all that it needs.
	if isMended := n != nil && int64(len(n.text)) >= at.before.Size/2; begunAnew && !isMended {
		p.leave(Left{Path: at.path, Why: "it seems to have been started again; name it to put the old one back"})
	}
	return n, isHandled || begunAnew
}

// revertKeys handles a file of settings, of which only some keys are to go back.
func (p *planner) revertKeys(z zone, at spot) (n *node, isHandled bool) {
	row, found := p.RowInState(at.path)
	if !found || len(row.Keys) == 0 || at.after.Size == 0 || !at.now.IsFile() {
		return nil, false
	}
	var files [3]settings.File
	for i, e := range []snapshot.Entry{at.before, at.after, at.now} {
		var isUnderstood bool
		if files[i], isUnderstood = change.ReadSettings(p.reader, at.path, e); !isUnderstood {
			return nil, false
		}
	}
	reversal, err := settings.Revert(files[0], files[1], files[2], row.Keys, p.Force)
	if err != nil {
		p.leave(Left{Path: at.path, Why: err.Error() + "; name it to put all of it back"})
	}
	if len(reversal.Left) > 0 {
		p.leave(Left{Path: at.path, Why: showKeys(reversal.Left) + " " + changedLater, Forcible: true})
	}
	if len(reversal.Keys) == 0 {
		return nil, true
	}
	n = &node{path: at.path, want: at.now, have: at.now, text: append([]byte{}, reversal.Text...)}
	p.show(z, n, "only "+showKeys(reversal.Keys))
	return n, true
}

func showKeys(keys []string) string { return term.Escape(term.Cut(strings.Join(keys, ", "))) }
