package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/undo"
	"github.com/contain/contain/internal/checkpoint/view"
	"github.com/contain/contain/internal/steps"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const undoExamples = `  contain undo
  contain undo --last
  contain undo 3f9a1c07.2
  contain undo --since 3f9a1c07.2
  contain undo --dry-run
  contain undo -- src/main.go .env
  contain undo --force -- src/main.go
  contain undo --yes --json 3f9a1c07
`

// errSomeLeft ends an undo that has said what it left. Its exit status is 1.
var errSomeLeft = errors.New("some changes were left")

var errOtherRun = errors.New("inside a run, undo reaches only that run's own steps; leave contain first")

// An undoer is one use of contain undo.
type undoer struct {
	*history
	request     checkpoint.UndoRequest
	yes, asJSON bool
	shown       []undo.Left
	refusal     error
}

func defineUndo(flags *pflag.FlagSet) func([]string) error {
	u := new(undoer)
	flags.BoolVar(&u.request.Last, "last", false, "take back the last prompt, or in a run with no prompts, the last step")
	flags.BoolVar(&u.request.Since, "since", false, "also take back all the steps after the one that is named")
	flags.BoolVar(&u.yes, "yes", false, "carry out the plan without asking")
	flags.BoolVar(&u.request.DryRun, "dry-run", false, "show the plan, and change nothing")
	flags.BoolVar(&u.request.Force, "force", false, "also put back files that have changed again since the run")
	flags.BoolVar(&u.asJSON, "json", false, "print the plan and the result as JSON")
	root := addHistoryFlags(flags)
	return func(args []string) (err error) {
		ctx := untilInterrupted()
		if u.history, err = openHistory(ctx, *root); err != nil {
			return err
		}
		defer u.Close()
		t, err := u.readTarget(args, flags.ArgsLenAtDash())
		if err != nil {
			return err
		}
		u.request.Run, u.request.Step, u.request.Paths = t.run, t.step, t.paths
		// Whoever names both a run and a directory, and insists, knows that they belong together.
		namesRun := len(args) > len(u.request.Paths)
		if u.request.Adopt = namesRun && *root != "" && u.request.Force && len(u.In(u.dir)) == 0; u.request.Adopt {
			u.request.Run = u.MovedTo(u.request.Run, u.dir)
		}
		return u.run(ctx)
	}
}

func (u *undoer) run(ctx context.Context) error {
	run := u.request.Run
	remark := stateRemarks[u.State(run)] // during the undo, the run would look busy
	u.request.Confirm = func(planned checkpoint.Outcome) bool {
		u.refusal = u.confirm(ctx, u.heading(run)+"\n"+remark+showChoice(run, u.request.Choice, planned.Steps, planned.Spared), planned.Plan)
		return u.refusal == nil
	}
	carryOut := u.Undo
	if run.ID == u.inside.Run {
		carryOut = u.throughRun
	} else if u.inside.Run != "" && !u.request.DryRun {
		return errOtherRun
	}
	outcome, err := carryOut(ctx, u.request)
	if errors.Is(err, checkpoint.ErrInsideRun) {
		return errOtherRun
	}
	if err = errors.Join(u.refusal, err); err != nil {
		return err
	}
	result := view.OfUndo(u.request, outcome)
	if u.asJSON {
		err = printEscapedJSON(result)
	} else {
		u.report(outcome, len(result.Left))
	}
	if err == nil && len(result.Left) > 0 && !u.request.DryRun {
		return errSomeLeft
	}
	return err
}

// throughRun has the run that this process is in do the undo, since only that can write the store.
func (u *undoer) throughRun(ctx context.Context, request checkpoint.UndoRequest) (checkpoint.Outcome, error) {
	asked := steps.Undo{Choice: request.Choice, Paths: request.Paths, Force: request.Force, OnlyPlan: true}
	planned, err := u.inside.Undo(ctx, asked)
	if err != nil || !request.Confirm(planned) || planned.Plan.IsEmpty || request.DryRun {
		return planned, err
	}
	asked.OnlyPlan = false
	return u.inside.Undo(context.WithoutCancel(ctx), asked) // it would go on all the same
}

// confirm shows a plan, and returns nil if it is to be carried out.
func (u *undoer) confirm(ctx context.Context, heading string, plan *undo.Plan) error {
	mustAsk := !plan.IsEmpty && !u.request.DryRun && !u.yes
	var out io.Writer = os.Stdout
	if u.asJSON && mustAsk {
		out = os.Stderr
	} else if u.asJSON {
		out = io.Discard
	}
	u.shown = plan.Left
	_, err := fmt.Fprint(out, heading, u.showPlan(plan))
	switch {
	case err != nil || !mustAsk:
		return err
	case !term.IsTerminal(os.Stdin):
		return errors.New("nothing was undone: undo asks first, but its input is not a terminal; pass --yes")
	case !term.Ask(ctx, "carry out this plan?"):
		return errors.New("nothing was undone")
	}
	return nil
}

func (u *undoer) showPlan(plan *undo.Plan) string {
	run := u.request.Run
	if plan.IsEmpty {
		return "There is nothing to undo.\n" + u.showLeft(run, plan.Left)
	}
	var items []item
	for _, action := range plan.Actions {
		items = append(items, u.fileItem(run, string(action.Verb), action.Path, action.IsDir, action.Note))
	}
	for _, ref := range plan.Refs {
		switch ref.New {
		case "":
			items = append(items, u.refItem(run, string(undo.Remove), ref, "now "+showRefValue(ref.Old)))
		case ref.Old:
			items = append(items, u.refItem(run, string(undo.Restore), ref, "the older stashes"))
		default:
			items = append(items, u.refItem(run, string(undo.Restore), ref, "to "+showRefValue(ref.New)+", from "+showRefValue(ref.Old)))
		}
	}
	return u.showItems(run, u.request.Paths, items) + u.showLeft(run, plan.Left)
}

func (h *history) showLeft(run *store.Record, all []undo.Left) string {
	var out strings.Builder
	if len(all) > 0 {
		fmt.Fprintln(&out, term.PaletteFor(os.Stdout).Warn("Left alone:"))
	}
	for _, left := range all[:min(len(all), longListing)] {
		subject := h.showPath(run, left.Path, false)
		if left.Ref.Name != "" {
			subject = fmt.Sprintf("%s (was %s, now %s)", h.showRef(run, left.Ref), showRefValue(left.Ref.Old), showRefValue(left.Ref.New))
		}
		why := term.Escape(left.Why)
		if left.Forcible {
			why += "; --force puts it back"
		}
		fmt.Fprintf(&out, "  %s: %s\n", subject, why)
	}
	if len(all) > longListing {
		fmt.Fprintf(&out, "  and %d more, which --json lists\n", len(all)-longListing)
	}
	return out.String()
}

// report says how an undo ended.
func (u *undoer) report(outcome checkpoint.Outcome, left int) {
	run := u.request.Run
	if outcome.ID == "" {
		u.hintAtEarlierRun(run, "undo")
		return
	}
	// The user may have worked on while being asked.
	wasShown := map[undo.Left]bool{}
	for _, left := range u.shown {
		wasShown[left] = true
	}
	news := slices.DeleteFunc(slices.Clone(outcome.Plan.Left), func(left undo.Left) bool { return wasShown[left] })
	for _, failure := range outcome.Failures {
		news = append(news, undo.Left{Path: failure.Path, Why: failure.Why + "; mend that, and repeat the command"})
	}
	fmt.Print(u.showLeft(run, news))
	result := "undone"
	if left > 0 {
		result += ", except for " + term.Count(left, "change") + " left alone"
	}
	term.Say("%s; to bring the changes back: contain undo %s", result, outcome.ID)
}
