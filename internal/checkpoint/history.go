package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// ErrNoRuns means that nothing has been saved yet.
var ErrNoRuns = errors.New("no run has a checkpoint yet; contain dev and contain run --checkpoint take one")

// A History is the user's saved runs. It must be closed.
type History struct {
	User
	// JustSaved is the id of a run that has just been asked to save. Inside that run the
	// tree looks different, so its steps are taken as they are stored.
	JustSaved string
	store     *store.Store
	gitReader *gitstate.Reader
}

// Open opens the user's store, which may be read-only.
func Open(ctx context.Context, u User) (*History, error) {
	h, err := u.open(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRuns
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the checkpoints in %s: %w", term.Quote(u.Dir()), err)
	}
	return h, nil
}

// Close releases the store. It may be called more than once.
func (h *History) Close() { h.store.Close() }

// All returns every run and undo, newest first.
func (h *History) All() []*store.Record { return slices.Collect(h.store.Sound(store.Filter{})) }

// nearest returns the checkout at or above the resolved path dir that has runs, and
// where it is. One that is gone is known by its path.
func (h *History) nearest(dir string) (checkout store.Checkout, root string) {
	for root := range fspath.Upward(dir) {
		if checkout := h.store.CheckoutAt(root); checkout != "" {
			for range h.store.Records(store.Filter{Checkout: checkout}) {
				return checkout, root
			}
		}
		if !isVacant(root) {
			continue
		}
		if r := h.lastAt(root); r != nil {
			if _, livesOn := h.locate(r, root); !livesOn {
				return r.Checkout, root
			}
		}
	}
	return "", ""
}

// lastAt returns the last run whose checkout was at a path, or nil.
func (h *History) lastAt(root string) *store.Record {
	for r := range h.store.Sound(store.Filter{}) {
		if string(r.Root) == root {
			return r
		}
	}
	return nil
}

// In returns the runs and undos of the nearest checkout at or above the resolved
// path dir that has any, newest first. The checkout need not exist any more.
func (h *History) In(dir string) (records []*store.Record) {
	checkout, root := h.nearest(dir)
	if checkout == "" {
		return nil
	}
	for r := range h.store.Sound(store.Filter{Checkout: checkout}) {
		records = append(records, h.MovedTo(r, root))
	}
	return records
}

// Find returns the run or undo with this ID. If id is "", it returns the last
// run in dir. That is never an undo, or repeating an undo would reverse it.
func (h *History) Find(dir, id string) (*store.Record, error) {
	const hint = "contain changes --list --all shows the runs of every checkout"
	if id != "" {
		for r, err := range h.store.Records(store.Filter{ID: id}) {
			if err == nil {
				r, _ = h.locate(r, dir)
			}
			return r, err
		}
		return nil, fmt.Errorf("there is no run %s; %s", term.Quote(term.Cut(id)), hint)
	}
	if checkout, root := h.nearest(dir); checkout != "" {
		for r, err := range h.store.Records(store.Filter{Checkout: checkout}) {
			if err != nil {
				return nil, fmt.Errorf("%w; an earlier run can be named, and %s", err, hint)
			}
			if r.Undoes == "" {
				return h.MovedTo(r, root), nil
			}
		}
	}
	for root := range fspath.Upward(dir) {
		if r := h.lastAt(root); r != nil && h.checkPlace(r) != nil {
			return nil, h.checkPlace(r)
		}
	}
	return nil, fmt.Errorf("no run in %s has a checkpoint; %s", term.Quote(dir), hint)
}

// A State says how far a run got.
type State string

// The states.
const (
	Running  State = "running"
	Ended    State = "ended"
	CutShort State = "cut short" // its end was not recorded at the time
	Bare     State = "saved"     // a checkpoint with no run
)

// State returns how far a run got.
func (h *History) State(r *store.Record) State {
	switch {
	case r.IsBare:
		return Bare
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
	// Steps are all that the run has.
	Steps timeline.Timeline
	// Chosen are those that the report is about. Spared are those among them that are not the run's.
	Chosen, Spared []int
	// NotSaved is what the checkpoint left out.
	NotSaved []change.File
}

// Changes returns what some steps of a run changed at or below the absolute paths, or
// everywhere if there are none.
func (h *History) Changes(ctx context.Context, r *store.Record, choice timeline.Choice, paths ...string) (report Report, err error) {
	if report.Steps, err = h.Timeline(ctx, r); err != nil {
		return Report{}, err
	}
	var selection timeline.Selection
	report.Set, selection, err = h.changesOf(r, report.Steps, choice)
	report.Chosen, report.Spared = selection.Chosen().Numbers(), selection.Spared().Numbers()
	if choice == (timeline.Choice{}) {
		report.NotSaved = change.NotSaved(h.store.Reader, snapshot.Top(r.Before))
	}
	isOutside := func(path string) bool {
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(chosen string) bool { return fspath.Within(chosen, path) || fspath.Within(path, chosen) })
	}
	fileIsOutside := func(file change.File) bool { return isOutside(file.Path) }
	report.Files, report.NotSaved = slices.DeleteFunc(report.Files, fileIsOutside), slices.DeleteFunc(report.NotSaved, fileIsOutside)
	report.Refs = slices.DeleteFunc(report.Refs, func(ref change.Ref) bool { return isOutside(ref.GitDir + "/" + ref.Name) })
	report.RunsLater = slices.DeleteFunc(report.RunsLater, func(alarm change.Alarm) bool { return isOutside(alarm.Path) })
	report.Counts = count(report.Set)
	return report, cmp.Or(err, h.store.Reader.Err())
}

// withNewReader returns the same open history, for work whose errors must not become h's.
func (h *History) withNewReader() *History {
	return &History{User: h.User, store: h.store.WithNewReader()}
}
