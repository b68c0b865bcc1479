package ralphint

import (
	"context"
	"errors"
	"fmt"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/view"
	"github.com/contain/contain/internal/environ"
)

// RunChanges are what a run changed. The fields are those of `contain changes --json`,
// which docs/checkpoints.md describes.
//
//	type Changes struct {
//		Run
//		Steps     []Step `json:"steps"`
//		Files     []File `json:"files"`
//		Refs      []Ref  `json:"refs"`
//		RunsLater []File `json:"runs_later"`
//		NotSaved  []File `json:"not_saved"`
//	}
type RunChanges = view.Changes

// A Step has a Number, a Time, a Label and Counts. By says whose it is.
type Step = view.Step

// A ChangedFile has an absolute Path, and a Change that is "added", "modified" or "deleted".
type ChangedFile = view.File

// An UndoResult is the plan of an undo, and what became of it. The fields are those
// of `contain undo --json`.
//
//	type Undone struct {
//		Run string `json:"run"`
//		// Steps are those that it takes back.
//		Steps []int `json:"steps"`
//		// Undo is the undo's own id, with which it can be undone. It is "" if nothing was changed.
//		Undo string `json:"undo,omitempty"`
//		// Done is set if the plan was carried out, and nothing had to be left.
//		Done    bool     `json:"done"`
//		Actions []Action `json:"actions"`
//		Left    []Left   `json:"left"`
//	}
type UndoResult = view.Undone

// ErrNotAllUndone means that [Undo] did what it could, and had to leave something.
var ErrNotAllUndone = errors.New("some changes were left")

// UndoOptions adjust [Undo].
type UndoOptions struct {
	// Paths, if there are any, limit the undo to them. They are absolute.
	Paths []string
	// Since also takes back all the steps after the one that is named.
	Since bool
	// Last takes back the last prompt, or in a run with no prompts, the last step.
	Last bool
	// Force also puts back the files that have changed again since the run.
	Force bool
	// DryRun only makes the plan.
	DryRun bool
}

// Changes lists what a run changed. Its id is from [Process.RunID] or an event, and
// RUN.N names one of its steps. For a run that is going on, these are the changes so far.
func Changes(ctx context.Context, run string) (RunChanges, error) {
	h, record, step, err := findRun(ctx, run)
	if err != nil {
		return RunChanges{}, err
	}
	defer h.Close()
	report, err := h.Changes(ctx, record, timeline.Choice{Step: step})
	if err != nil {
		return RunChanges{}, err
	}
	return view.OfChanges(h, record, report, false)
}

// Undo puts back what a run or a step changed, as `contain undo --yes` does, also
// while the run is going on. If it had to leave something, the result says what and
// why, and the error matches [ErrNotAllUndone]. After any other error, nothing has changed.
func Undo(ctx context.Context, run string, o UndoOptions) (UndoResult, error) {
	h, record, step, err := findRun(ctx, run)
	if err != nil {
		return UndoResult{}, err
	}
	defer h.Close()
	request := checkpoint.UndoRequest{Run: record, Choice: timeline.Choice{Step: step, Since: o.Since, Last: o.Last}, Force: o.Force, DryRun: o.DryRun}
	if request.Paths, err = h.PathsIn(record, "", o.Paths); err != nil {
		return UndoResult{}, err
	}
	outcome, err := h.Undo(ctx, request)
	if err != nil {
		return UndoResult{}, err
	}
	result := view.OfUndo(request, outcome)
	if len(result.Left) > 0 && !o.DryRun {
		return result, fmt.Errorf("%w, such as %q: %s", ErrNotAllUndone, result.Left[0].Path, result.Left[0].Reason)
	}
	return result, nil
}

func findRun(ctx context.Context, name string) (h *checkpoint.History, record *store.Record, step int, err error) {
	id, step, err := timeline.ParseName(name)
	if err == nil && id == "" {
		err = errors.New("the run's id is empty; only a run with Options.Checkpoint has one")
	}
	if err == nil {
		h, err = checkpoint.Open(ctx, checkpoint.User{Env: environ.Own()})
	}
	if err != nil {
		return nil, nil, 0, err
	}
	if record, err = h.Find("", id); err != nil {
		h.Close()
		return nil, nil, 0, err
	}
	return h, record, step, nil
}
