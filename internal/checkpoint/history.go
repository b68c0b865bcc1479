package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// ErrNoRuns means that nothing has been saved yet.
var ErrNoRuns = errors.New("no run has a checkpoint yet; contain dev and contain run --checkpoint take one")

// A History is the user's saved runs. It must be closed.
type History struct {
	user
	store *store.Store
	// lastScan spares an undo's second scan from reading files again.
	lastScan []snapshot.Entry
}

// Open opens the user's store, which may be read-only. Progress is as in [Request].
func Open(ctx context.Context, home string, getenv func(string) string, progress func(message string)) (*History, error) {
	u := user{home: home, getenv: getenv, progress: progress}
	h, err := u.open(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRuns
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the checkpoints in %s: %w", term.Quote(u.dir()), err)
	}
	return h, nil
}

// Close releases the store.
func (h *History) Close() { h.store.Close() }

// All returns every run and undo, newest first.
func (h *History) All() []*store.Record { return slices.Collect(h.store.Records("")) }

// In returns the runs and undos of the nearest checkout at or above the resolved
// path dir that has any, newest first. The checkout need not exist any more.
func (h *History) In(dir string) []*store.Record {
	for root := range fspath.Upward(dir) {
		records := slices.Collect(h.store.Records(root))
		if len(records) > 0 {
			return records
		}
	}
	return nil
}

// Find returns the run or undo with this ID. If id is "", it returns the last
// run in dir. That is never an undo, or repeating an undo would reverse it.
func (h *History) Find(dir, id string) (*store.Record, error) {
	const hint = "contain changes --list --all shows the runs of every checkout"
	if id == "" {
		for _, r := range h.In(dir) {
			if r.Undoes == "" {
				return r, nil
			}
		}
		return nil, fmt.Errorf("no run in %s has a checkpoint; %s", term.Quote(dir), hint)
	}
	for r := range h.store.Records("") {
		if r.ID == id {
			return r, nil
		}
	}
	return nil, fmt.Errorf("there is no run %s; %s", term.Quote(term.Cut(id)), hint)
}

// A State says how far a run got.
type State string

// The states.
const (
	Running  State = "running"
	Ended    State = "ended"
	CutShort State = "cut short" // its end was not recorded at the time
)

// State returns how far a run got.
func (h *History) State(r *store.Record) State {
	switch {
	case r.HasEnd() && !r.CutShort:
		return Ended
	case !r.HasEnd() && h.store.IsClaimed(r):
		return Running
	}
	return CutShort
}

// A Report is what a run changed.
type Report struct {
	change.Set
	Counts store.Counts
	// NotSaved is what the checkpoint left out.
	NotSaved []change.File
}

// Changes returns what a run changed. If its end is not recorded, that is all
// that has changed since it began.
func (h *History) Changes(ctx context.Context, r *store.Record) (report Report, err error) {
	before := snapshot.Top(r.Before)
	report.NotSaved = change.NotSaved(h.store.Reader, before)
	if r.HasEnd() {
		report.Set, err = change.Find(h.store.Reader, scopeOf(r), before, snapshot.Top(r.After))
	} else {
		report.Set, err = h.changesSoFar(ctx, r)
	}
	report.Counts = count(report.Set)
	return report, cmp.Or(err, h.store.Reader.Err())
}
