package undo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// stashLog is git's list of stashes. Only the newest of them has a ref.
const stashLog = "/logs/refs/stash"

// selectLogs adds the log of each named ref to the paths that the undo covers.
func (p *planner) selectLogs(in *repo) {
	var logs []string
	for _, chosen := range p.Paths {
		if fspath.Within(in.Path+"/refs", chosen) {
			logs = append(logs, in.Path+"/logs"+strings.TrimPrefix(chosen, in.Path))
		}
	}
	p.Paths = slices.Concat(p.Paths, logs)
}

// cutLogs reports whether the run took entries out of a log at or below logs,
// which are still missing. Git may since have removed the commits that they name.
func (p *planner) cutLogs(logs spot) bool {
	if snapshot.Identical(logs.before, logs.after) || snapshot.Identical(logs.before, logs.now) {
		return false
	}
	if logs.before.IsFile() {
		return p.isSelected(logs.path) && len(p.lostEntries(logs)) > 0
	}
	for name, states := range p.reader.Zip(logs.before, logs.after, logs.now) {
		if p.cutLogs(spot{path: logs.path + "/" + name, before: states[0], after: states[1], now: states[2]}) {
			return true
		}
	}
	return false
}

// lostEntries returns the commits that a log has not named since the run, and did before.
func (p *planner) lostEntries(log spot) []string {
	kept := map[string]bool{}
	for _, id := range slices.Concat(p.commitsIn(log.path, log.after), p.commitsIn(log.path, log.now)) {
		kept[id] = true
	}
	return slices.DeleteFunc(p.commitsIn(log.path, log.before), func(id string) bool { return kept[id] })
}

// commitsIn reads a log, whose lines begin with a ref's old and new values.
func (p *planner) commitsIn(path string, log snapshot.Entry) (ids []string) {
	data, _ := p.reader.ReadFile(path, log) // a log that is missing names none
	for line := range strings.Lines(string(data)) {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) == 3 && strings.Trim(fields[1], "0123456789abcdef") == "" {
			ids = append(ids, fields[1])
		}
	}
	return ids
}

// leaveDroppedStashes names what is missing from a list of stashes that stays as it is.
func (p *planner) leaveDroppedStashes(in *repo, dropped []string) {
	for _, id := range dropped {
		why := fmt.Sprintf("a stash was dropped, and others may have used the list; git stash store %.12s puts it back", id)
		p.plan.Left = append(p.plan.Left, Left{Path: in.Path + "/refs/stash", Why: why})
	}
}
