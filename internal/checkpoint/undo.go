package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/undo"
)

// An UndoRequest says what to undo.
type UndoRequest struct {
	Run *store.Record
	timeline.Choice
	// Paths, if there are any, limit the undo to them. They are absolute.
	Paths []string
	// Force also puts back the files that have changed again since the run.
	Force bool
	// Adopt takes whatever directory is at the run's root for its checkout.
	Adopt bool
	// DryRun makes the plan without writing anything, even to the store.
	DryRun bool
	// Confirm, if set, gets the outcome with its plan, and reports whether to carry that out.
	Confirm func(Outcome) bool
}

// An Outcome is what an undo did.
type Outcome struct {
	// ID is the name by which the undo can be undone: its own record, or a step of
	// a run that is going on. It is "" if nothing was done.
	ID string
	// Steps are those that it takes back. Spared are those among them that are not the run's.
	Steps, Spared []int
	// Plan is the one that was carried out, or else the one that was shown.
	Plan     *undo.Plan
	Failures []undo.Failure
}

// An undoing is one call of [History.Undo].
type undoing struct {
	*History
	UndoRequest
	claim *store.Lock // nil if the run is going on, or this is a dry run
	// What the first look has found, for the second:
	selection timeline.Selection
	contested map[string]string
	lastScan  []snapshot.Entry
	wasGone   bool // the checkout was
	resuming  bool
}

// Undo puts back what a run changed, also while that is going on. It first saves the
// present state, so it can be undone in turn. After an error nothing has changed.
func (h *History) Undo(ctx context.Context, request UndoRequest) (outcome Outcome, err error) {
	u := &undoing{History: h, UndoRequest: request}
	if err = h.checkPlace(u.Run); err != nil && !u.Adopt {
		return Outcome{}, err
	}
	if !u.DryRun {
		if err = u.claimRun(ctx); err != nil {
			return Outcome{}, err
		}
	}
	if u.claim != nil {
		defer u.claim.Release()
	}
	now, steps, err := u.look(ctx)
	if err != nil {
		return Outcome{}, u.explainFailure(err, nil)
	}
	if err = u.choose(ctx, steps); err != nil {
		return Outcome{}, err
	}
	outcome, _, err = u.plan(now)
	if err != nil || (u.Confirm != nil && !u.Confirm(outcome)) || outcome.Plan.IsEmpty || u.DryRun {
		return outcome, u.explainFailure(err, outcome.Plan)
	}
	shown := outcome.Plan
	if u.claim == nil {
		outcome, err = u.carryOutAsStep(ctx)
	} else {
		outcome, err = u.carryOutAsRun(ctx)
	}
	return outcome, u.explainFailure(err, shown)
}

// claimRun takes the run's claim, unless the run itself still holds that.
func (u *undoing) claimRun(ctx context.Context) (err error) {
	if u.State(u.Run) == Running && u.Run.Undoes == "" {
		return nil
	}
	u.claim, err = u.store.ClaimSoon(ctx, u.Run)
	if errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("another contain is working on run %s; let that end first", u.Run.ID)
	}
	if err != nil {
		return u.explain(err)
	}
	latest, err := u.store.Reload(u.Run)
	if err != nil {
		u.claim.Release()
		return fmt.Errorf("run %s is no longer kept: %w", u.Run.ID, err)
	}
	u.Run = u.MovedTo(latest, string(u.Run.Root))
	return nil
}

// look returns the present state, which it stores unless this is a dry run, and the run's steps.
func (u *undoing) look(ctx context.Context) (now snapshot.Entry, steps timeline.Timeline, err error) {
	switch {
	case u.DryRun && !u.Run.HasEnd():
		if steps, err = u.Timeline(ctx, u.Run); err != nil {
			return now, nil, err
		}
		return steps[len(steps)-1].After, steps, nil
	case u.DryRun:
		now, err = u.preview(ctx, u.comparison(u.Run))
	case u.claim == nil:
		var log *store.Log
		if log, now, err = u.saveStep(ctx, store.Quiet); err != nil {
			return now, nil, err
		}
		log.Close()
		return now, u.timelineOf(u.Run, log.Saves), nil
	case u.Run.IsBare:
		now, err = u.saveNow(ctx)
		return now, u.timelineOf(u.Run, []store.Save{{Time: time.Now(), Root: u.Run.Root, Tree: now.Hash, Cause: store.End}}), err
	case !u.Run.HasEnd():
		u.Run.CutShort = true
		_, err = u.end(ctx, u.Run)
		now = snapshot.Top(u.Run.After)
	default:
		now, err = u.saveNow(ctx)
	}
	if err == nil {
		steps, err = u.Timeline(ctx, u.Run)
	}
	return now, steps, err
}

// saveNow stores the present state, for a run that is not going on.
func (u *undoing) saveNow(ctx context.Context) (snapshot.Entry, error) {
	o := u.comparison(u.Run)
	o.Earlier = append(slices.Clone(u.lastScan), o.Earlier...)
	now, err := u.keep(ctx, "saving a checkpoint", u.Run, o)
	u.lastScan = []snapshot.Entry{now}
	return now, err
}

// saveStep stores the present state of a run that is going on, and returns its log still locked.
func (u *undoing) saveStep(ctx context.Context, cause store.Cause) (log *store.Log, now snapshot.Entry, err error) {
	if log, err = u.store.OpenLog(ctx, u.Run); err != nil {
		return nil, now, err
	}
	if latest, reloadErr := u.store.Reload(u.Run); reloadErr != nil || latest.HasEnd() {
		err = errRunEnded
	} else {
		now, err = u.addSave(ctx, u.Run, log, SaveRequest{Cause: cause})
	}
	if err != nil {
		log.Close()
	}
	return log, now, err
}

var errRunEnded = errors.New("the run has ended meanwhile; repeat the command")

// choose works out which steps to undo, and what earlier undos have left to do.
func (u *undoing) choose(ctx context.Context, steps timeline.Timeline) (err error) {
	for _, span := range steps {
		u.resuming = span.Cause == store.Undoing || (u.resuming && span.Cause != store.Undone)
	}
	var undone []int
	reversed, isSettled := map[string]bool{}, false
	for r := range u.store.Sound(store.Filter{Checkout: u.Run.Checkout}) {
		if r.Undoes != u.Run.ID {
			reversed[r.Undoes] = !reversed[r.ID]
			continue
		}
		if !reversed[r.ID] {
			undone = append(undone, r.UndoneSteps...)
		}
		// Earlier undos of this run leave their mark until one has done the whole job.
		finished := r.HasEnd() && !r.CutShort
		if isSettled = isSettled || (finished && !r.Partial); !isSettled {
			u.resuming, u.wasGone = u.resuming || !finished, u.wasGone || r.Rebuilds
		}
	}
	if u.selection, err = steps.Select(u.Choice, undone); err != nil {
		return fmt.Errorf("run %s: %w; see contain changes --steps %[1]s", u.Run.ID, err)
	}
	u.contested = u.History.contested(ctx, u.Run, u.selection.Chosen())
	return nil
}

func (u *undoing) plan(now snapshot.Entry) (outcome Outcome, rebuilds bool, err error) {
	reader, scope := u.reader(u.Run), scopeOf(u.Run)
	if u.claim != nil {
		reader.Git.Hold = u.claim.File()
	}
	net := u.selection.Net(reader, scope)
	hadFiles := len(reader.List(reader.At(net.After, scope.Root))) > 0
	isOther := u.store.CheckoutAt(scope.Root) != u.Run.Checkout
	u.wasGone = u.wasGone || (isVacant(scope.Root) && (isOther || (hadFiles && u.Choice == timeline.Choice{})))
	outcome.Steps, outcome.Spared = u.selection.Chosen().Numbers(), u.selection.Spared().Numbers()
	outcome.Plan, err = undo.Make(reader, undo.Request{
		Scope: scope, RunID: u.Run.ID, Before: net.Before, After: net.After, Now: now, Paths: u.Paths, Force: u.Force,
		Interrupted: net.Interrupted, Contested: u.contested, Resuming: u.resuming, Rebuilding: u.wasGone,
	})
	return outcome, u.wasGone, err
}
