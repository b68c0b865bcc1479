package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/undo"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// undoneSteps leaves out a step of which only some paths go back.
func (u *undoing) undoneSteps(outcome Outcome) []int {
	if len(u.Paths) > 0 {
		return nil
	}
	return outcome.Steps
}

func (u *undoing) apply(ctx context.Context, outcome *Outcome) (err error) {
	var done atomic.Int64
	defer u.report(func() string { return fmt.Sprintf("undoing: %d files written so far", done.Load()) })()
	outcome.Failures, err = outcome.Plan.Apply(ctx, &done)
	return err
}

// carryOutAsStep records the undo in the run that is going on. It plans anew, since
// work may have gone on while the user was asked.
func (u *undoing) carryOutAsStep(ctx context.Context) (Outcome, error) {
	log, now, err := u.saveStep(ctx, store.Undoing)
	if err != nil {
		return Outcome{}, err
	}
	defer log.Close()
	outcome, _, err := u.plan(now)
	if err == nil {
		err = u.apply(ctx, &outcome)
	}
	if err != nil {
		return Outcome{}, err
	}
	// If this fails, the run's next save has the changes, under the same number.
	outcome.ID = fmt.Sprint(u.Run.ID, ".", log.Saves[len(log.Saves)-1].Steps+1)
	_, _ = u.addSave(context.WithoutCancel(ctx), u.Run, log, SaveRequest{Cause: store.Undone, undoes: u.undoneSteps(outcome)})
	return outcome, nil
}

// carryOutAsRun gives the undo a record of its own. It too plans anew.
func (u *undoing) carryOutAsRun(ctx context.Context) (Outcome, error) {
	record := &store.Record{
		ID: newID(), Checkout: u.Run.Checkout, Scope: u.Run.Scope, Command: store.Texts([]string{"contain", "undo", u.Run.ID}),
		Undoes: u.Run.ID, Partial: len(u.Paths) > 0 || u.Choice != timeline.Choice{},
	}
	if err := u.checkPlace(u.Run); err != nil && !u.Adopt {
		return Outcome{}, err
	}
	if err := u.takePlace(u.Run); err != nil {
		return Outcome{}, err
	}
	u.endAbandoned(ctx, record)
	record.Started = time.Now().UTC()
	now, err := u.saveNow(ctx)
	if err != nil {
		return Outcome{}, err
	}
	outcome, rebuilds, err := u.plan(now)
	if err != nil {
		return Outcome{}, err
	}
	outcome.ID, record.Before, record.Rebuilds, record.UndoneSteps = record.ID, now.Hash, rebuilds, u.undoneSteps(outcome)
	if u.Choice != (timeline.Choice{}) {
		record.Command[2] += store.Text("." + timeline.ShowNumbers(outcome.Steps))
	}
	claim, err := u.add(record)
	if err != nil {
		return Outcome{}, err
	}
	defer claim.Release()
	if err = u.apply(ctx, &outcome); err != nil {
		u.store.Remove(record)
		return Outcome{}, err
	}
	record.CutShort = len(outcome.Failures) > 0
	o := u.comparison(record)
	o.Earlier = append(o.Earlier, snapshot.Top(u.Run.Before)) // a directory that is back is saved as it was then
	o.RunBegan = time.Time{}
	if after, err := u.keep(context.WithoutCancel(ctx), "looking for changes", record, o); err == nil {
		// If this fails the record stays open, as if the undo had been killed.
		_, _ = u.endWith(record, after, nil)
	}
	return outcome, nil
}

// explainFailure says how much room a plan needs, if that is what it lacked. The plan may be nil.
func (u *undoing) explainFailure(err error, plan *undo.Plan) error {
	switch {
	case err == nil || errors.Is(err, ErrInsideRun):
		return err
	case errors.Is(err, pack.ErrDamaged) || errors.Is(err, context.Canceled) || errors.Is(err, errRunEnded):
		return fmt.Errorf("nothing was undone: %w", err)
	case errors.Is(err, store.ErrBusy):
		return errors.New("nothing was undone: the run is in the middle of a save; if it is stopped, let it go on for a moment")
	case !fspath.IsDiskFull(err):
		return fmt.Errorf("nothing was undone: %w", u.explain(err))
	}
	if plan == nil && !u.DryRun {
		request := u.UndoRequest
		request.DryRun, request.Confirm = true, nil
		dry, _ := u.withNewReader().Undo(context.Background(), request)
		plan = dry.Plan // without one, the figure is a guess
	}
	room := int64(4 << 20) // for records, listings and git's work
	if plan != nil {
		room += plan.Room()
	}
	return fmt.Errorf("nothing was undone, because a disk is full; make %s of room for %s and for the store in %s, and try again",
		ShowSize(room), term.Quote(string(u.Run.Root)), term.Quote(u.Dir()))
}
