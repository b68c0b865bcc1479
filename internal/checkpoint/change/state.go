package change

import (
	"path"
	"strings"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A Scope is what a run's snapshots cover.
type Scope struct {
	gitstate.Checkout
	States []State
	// RunsLater is the files in those states that run later, with absolute paths.
	RunsLater []catalog.RunsLater
	Started   time.Time
}

// A State is where a program keeps its own records, such as a provider's
// transcripts and login. It writes there all the time, so only a loss is a change.
type State struct {
	Path     string
	Provider string // "" for another program
}

func (s Scope) stateOf(file string) (State, bool) {
	isCheckouts := fspath.Within(s.Root, file) || (s.CommonDir != "" && fspath.Within(s.CommonDir, file))
	for _, state := range s.States {
		if fspath.Within(state.Path, file) && !isCheckouts {
			return state, true
		}
	}
	return State{}, false
}

// IsState reports whether a path lies in one of the states.
func (s Scope) IsState(file string) bool {
	_, found := s.stateOf(file)
	return found
}

// RowInState returns the row of RunsLater that covers a file.
func (s Scope) RowInState(file string) (catalog.RunsLater, bool) {
	for _, row := range s.RunsLater {
		if fspath.Within(row.Path, file) {
			return row, true
		}
	}
	return catalog.RunsLater{}, false
}

// ChangesWhatRuns reports whether a change to a file of a state touches something that runs later.
func (s Scope) ChangesWhatRuns(r *gitstate.Reader, file File) bool {
	row, runsLater := s.RowInState(file.Path)
	if !runsLater {
		return false
	}
	_, counts := changedKeys(r, file, row.Keys)
	return counts
}

// A Judge tells a program's routine work on its state from damage to it.
type Judge struct {
	Scope
	reader *gitstate.Reader
	after  snapshot.Entry
	// damaged has the states that lost something which their program would not have
	// deleted. Then it is not known to have deleted the rest either.
	damaged map[State]bool
}

// NewJudge returns the judge of the changes between two snapshots.
func NewJudge(r *gitstate.Reader, scope Scope, before, after snapshot.Entry) *Judge {
	j := &Judge{Scope: scope, reader: r, after: after, damaged: map[State]bool{}}
	for _, state := range scope.States {
		j.damaged[state] = j.hasLoss(state, File{Path: state.Path, Before: r.At(before, state.Path), After: r.At(after, state.Path)})
	}
	return j
}

func (j *Judge) hasLoss(state State, file File) bool {
	if snapshot.Identical(file.Before, file.After) || !j.IsState(file.Path) {
		return false
	}
	if !file.Before.IsDir() {
		age := j.Started.Sub(time.Unix(0, file.Before.Modified))
		inside := strings.TrimPrefix(strings.TrimPrefix(file.Path, state.Path), "/")
		return isLost(file) && !catalog.IsHousekeeping(state.Provider, inside, age)
	}
	for name, states := range j.reader.Zip(file.Before, file.After) {
		if j.hasLoss(state, File{Path: file.Path + "/" + name, Before: states[0], After: states[1]}) {
			return true
		}
	}
	return false
}

func isLost(file File) bool {
	isEmptied := file.Before.Size > 0 && file.After.IsFile() && file.After.Size == 0
	wasWork := file.Before.Exists() && file.Before.Type != nofollow.Special && !file.Before.RefillsItself()
	return wasWork && (file.After.Type != file.Before.Type || isEmptied)
}

// IsBegunAnew reports whether a file has shrunk so far that it seems to have been started
// again. That counts for a file of settings, and for any in a damaged state.
func (j *Judge) IsBegunAnew(file File) bool {
	state, found := j.stateOf(file.Path)
	hasShrunk := file.Before.IsFile() && !isLost(file) && file.After.Size < file.Before.Size/2
	if !found || !hasShrunk || catalog.DatabaseOf(file.Path) != "" {
		return false
	}
	row, runsLater := j.RowInState(file.Path)
	return j.damaged[state] && !runsLater || len(row.Keys) > 0
}

// IsRoutine reports whether a change is a program's own work on its state. Such a
// change is neither reported nor undone. It says nothing of a directory's entries.
func (j *Judge) IsRoutine(file File) bool {
	state, inState := j.stateOf(file.Path)
	row, runsLater := j.RowInState(file.Path)
	database := catalog.DatabaseOf(path.Base(file.Path))
	switch {
	case runsLater && len(row.Keys) > 0 && !isLost(file) && !j.IsBegunAnew(file):
		_, counts := changedKeys(j.reader, file, row.Keys)
		return !counts
	case runsLater && !file.Before.Exists() && file.After.IsDir() && file.After.Unsaved == snapshot.Saved:
		return len(j.reader.List(file.After)) == 0 // as a program makes at its first start
	case !inState || runsLater:
		return false
	case database != "" && j.reader.At(j.after, path.Dir(file.Path)+"/"+database).Size > 0:
		return true // a database's journals come and go
	case isLost(file):
		return !j.damaged[state]
	}
	isMadePrivate := file.After.Mode == file.Before.Mode&^0o077 // as claude does to its transcripts
	onlyModeDiffers := file.Before.Exists() && file.Before.Mode != file.After.Mode && !isMadePrivate && (file.IsDir() || file.Before.Hash == file.After.Hash)
	return !onlyModeDiffers && !j.IsBegunAnew(file)
}
