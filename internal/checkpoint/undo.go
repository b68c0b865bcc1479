package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/undo"
	"github.com/contain/contain/internal/fspath"
)

// An UndoRequest says what to undo.
type UndoRequest struct {
	Run *store.Record
	// Paths, if there are any, limit the undo to them. They are absolute.
	Paths []string
	// Force also puts back the files that have changed again since the run.
	Force bool
	// DryRun makes the plan without writing anything, even to the store.
	DryRun bool
	// Confirm gets the plan, and reports whether to carry it out.
	Confirm func(*undo.Plan) bool
}

// An Outcome is what an undo did.
type Outcome struct {
	// ID names the checkpoint that was taken first. It is "" if nothing was done.
	ID       string
	Failures []undo.Failure
	// Left is what the plan that was carried out left alone.
	Left []undo.Left
}

// Undo puts back what a run changed. It first takes a checkpoint, under which
// it is recorded like a run, so it can be undone in turn.
func (h *History) Undo(ctx context.Context, request UndoRequest) (Outcome, error) {
	run := request.Run
	if request.DryRun {
		now, err := h.preview(ctx, run)
		if err != nil {
			return Outcome{}, err
		}
		plan, err := undo.Make(h.store.Reader, h.undoRequest(request, now))
		if err == nil {
			request.Confirm(plan)
		}
		return Outcome{}, err
	}

	claim, err := h.store.ClaimSoon(ctx, run)
	if errors.Is(err, store.ErrBusy) {
		return Outcome{}, fmt.Errorf("run %s is still going on, or is being undone; let it end first", run.ID)
	}
	if err != nil {
		return Outcome{}, h.explain(err)
	}
	defer claim.Release()
	run, err = h.store.Reload(run)
	if err != nil {
		return Outcome{}, fmt.Errorf("run %s is no longer kept: %w", request.Run.ID, err)
	}
	request.Run = run
	shown, plan, err := h.saveAndPlan(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	if !request.Confirm(plan) || plan.IsEmpty() {
		return Outcome{}, nil
	}
	if !run.HasEnd() {
		run.CutShort = true
		_, err = h.endWith(run, shown.After)
		if err != nil {
			return Outcome{}, h.explain(err)
		}
	}
	return h.carryOut(ctx, request)
}

func (h *History) saveAndPlan(ctx context.Context, asked UndoRequest) (undo.Request, *undo.Plan, error) {
	o := h.comparison(asked.Run)
	o.Earlier = append(o.Earlier, h.lastScan...)
	now, err := h.keep(ctx, "saving a checkpoint", o)
	if err != nil {
		return undo.Request{}, nil, fmt.Errorf("nothing was undone: %w", h.explain(err))
	}
	h.lastScan = []snapshot.Entry{now}
	request := h.undoRequest(asked, now)
	plan, err := undo.Make(h.store.Reader, request)
	return request, plan, err
}

func (h *History) undoRequest(asked UndoRequest, now snapshot.Entry) undo.Request {
	run := asked.Run
	request := undo.Request{
		Scope: scopeOf(run), RunID: run.ID, Paths: asked.Paths, Force: asked.Force,
		Before: snapshot.Top(run.Before), After: now, Now: now,
	}
	if run.HasEnd() {
		request.After = snapshot.Top(run.After)
	}
	reader := h.store.Reader
	isEmpty := func(top snapshot.Entry) bool { return len(reader.List(reader.At(top, request.Root))) == 0 }
	root := reader.At(now, request.Root)
	request.Rebuilding = !root.Exists() || (root.IsDir() && isEmpty(now) && !isEmpty(request.After))
	// Earlier undos of this run leave their mark until one has done the whole job.
	for r := range h.store.Records(request.Root) {
		if r.Undoes != run.ID {
			continue
		}
		finished := r.HasEnd() && !r.CutShort
		if finished && !r.Partial {
			break
		}
		request.Resuming = request.Resuming || !finished
		request.Rebuilding = request.Rebuilding || r.Rebuilds
	}
	return request
}

// carryOut plans anew, since the user may have worked on while being asked.
func (h *History) carryOut(ctx context.Context, asked UndoRequest) (Outcome, error) {
	run := asked.Run
	h.endAbandoned(ctx, string(run.Root))
	started := time.Now().UTC()
	request, plan, err := h.saveAndPlan(ctx, asked)
	if err != nil {
		return Outcome{}, err
	}
	record := &store.Record{
		ID: newID(), Root: run.Root, GitDir: run.GitDir, CommonDir: run.CommonDir, RunsLater: run.RunsLater,
		Command: []store.Text{"contain", "undo", store.Text(run.ID)},
		Started: started, Before: request.Now.Hash,
		Undoes: run.ID, Rebuilds: request.Rebuilding, Partial: len(asked.Paths) > 0,
	}
	claim, err := h.add(record)
	if err != nil {
		return Outcome{}, fmt.Errorf("nothing was undone: %w", h.explain(err))
	}
	defer claim.Release()

	var done atomic.Int64
	stop := h.report(func() string { return fmt.Sprintf("undoing: %d files so far", done.Load()) })
	outcome := Outcome{ID: record.ID, Failures: plan.Apply(ctx, &done), Left: plan.Left}
	stop()
	if ctx.Err() != nil {
		return outcome, context.Cause(ctx)
	}
	record.CutShort = len(outcome.Failures) > 0
	o := h.comparison(record)
	o.Earlier = append(o.Earlier, request.Before) // a directory that is back is saved as it was then
	after, err := h.keep(ctx, "looking for changes", o)
	if err == nil {
		// If this fails the record stays open, as if the undo had been killed.
		_, _ = h.endWith(record, after)
	}
	return outcome, nil
}

// Covers reports whether a run's checkpoints know of an absolute path.
func (h *History) Covers(run *store.Record, path string) bool {
	reader := h.store.Reader
	holdsArea := slices.ContainsFunc(h.options(run).Areas, func(a snapshot.Area) bool { return fspath.Within(path, a.Path) })
	isKnown := slices.ContainsFunc(snapshotsOf(run), func(top snapshot.Entry) bool { return reader.At(top, path).Exists() })
	mayBeNew := !run.HasEnd() && fspath.Within(string(run.Root), path) && !fspath.IsMissing(path)
	mayBePackedRef := run.CommonDir != "" && fspath.Within(string(run.CommonDir)+"/refs", path)
	return holdsArea || isKnown || mayBeNew || mayBePackedRef
}
