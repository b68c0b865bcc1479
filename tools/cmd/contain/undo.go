package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/undo"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const undoExamples = `  contain undo
  contain undo --dry-run
  contain undo -- src/main.go .env
  contain undo --force -- src/main.go
  contain undo --yes 3f9a1c07
`

func defineUndo(flags *pflag.FlagSet) func([]string) error {
	yes := flags.Bool("yes", false, "carry out the plan without asking")
	dryRun := flags.Bool("dry-run", false, "show the plan, and change nothing")
	force := flags.Bool("force", false, "also put back files that have changed again since the run")
	root := addHistoryFlags(flags)
	return func(args []string) error {
		ctx := untilInterrupted()
		h, err := openHistory(ctx, *root)
		if err != nil {
			return err
		}
		defer h.Close()
		request, err := h.readUndoArguments(args, flags.ArgsLenAtDash())
		if err != nil {
			return err
		}
		var refusal error
		shown := map[undo.Left]bool{}
		remark := stateRemarks[h.State(request.Run)] // during the undo, the run would look busy
		request.DryRun, request.Force = *dryRun, *force
		request.Confirm = func(plan *undo.Plan) bool {
			for _, left := range plan.Left {
				shown[left] = true
			}
			_, refusal = fmt.Printf("%s\n%s%s", h.heading(request.Run), remark, h.showPlan(request.Run, plan))
			if refusal != nil || plan.IsEmpty() || *dryRun || *yes {
				return refusal == nil
			}
			if !term.IsTerminal(os.Stdin) {
				refusal = errors.New("nothing was undone: undo asks first, but its input is not a terminal; pass --yes")
			} else if !term.Ask(ctx, "carry out this plan?") {
				refusal = errors.New("nothing was undone")
			}
			return refusal == nil
		}
		outcome, err := h.Undo(ctx, request)
		if errors.Is(err, checkpoint.ErrInsideRun) {
			return errors.New("a contained command cannot undo a run; leave contain first")
		}
		if outcome.ID == "" {
			h.hintAtEarlierRun(request.Run, "undo")
			return errors.Join(refusal, err)
		}
		// The user may have worked on while being asked.
		newlyLeft := slices.DeleteFunc(slices.Clone(outcome.Left), func(left undo.Left) bool { return shown[left] })
		fmt.Print(h.showLeft(request.Run, newlyLeft))
		return h.reportUndo(request.Run, outcome, err)
	}
}

// readUndoArguments reads [RUN] [-- PATH...]. Dash is the number of arguments
// before the "--", or -1.
func (h *history) readUndoArguments(args []string, dash int) (request checkpoint.UndoRequest, err error) {
	// A list of paths that expanded to nothing must not undo everything.
	if dash == len(args) {
		return request, errors.New("no path follows --")
	}
	if dash < 0 {
		dash = len(args)
	}
	request.Run, err = h.findRun(args[:dash])
	looksLikePath := dash > 0 && (dash > 1 || strings.Trim(args[0], "0123456789abcdef") != "")
	if err != nil && looksLikePath {
		return request, fmt.Errorf("%w; paths go after --", err)
	}
	if err != nil {
		return request, err
	}
	for _, arg := range args[dash:] {
		path, err := h.pathInRun(request.Run, arg)
		if err != nil {
			return request, err
		}
		request.Paths = append(request.Paths, path)
	}
	return request, nil
}

// pathInRun first reads a path as it is written, since the run may have put a
// symlink in the place of one of its directories.
func (h *history) pathInRun(run *store.Record, arg string) (string, error) {
	if arg == "" {
		return "", errors.New("a path is empty")
	}
	written := filepath.Clean(fspath.Join(h.dir, arg))
	resolved := filepath.Join(fspath.Resolve(filepath.Dir(written)), filepath.Base(written))
	for _, path := range []string{written, resolved} {
		if h.Covers(run, path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the checkpoint of run %s does not have %s; see contain changes %s", run.ID, term.Quote(written), run.ID)
}

func (h *history) showPlan(run *store.Record, plan *undo.Plan) string {
	var out strings.Builder
	if plan.IsEmpty() {
		out.WriteString("There is nothing to undo.\n")
	}
	for _, step := range plan.Steps {
		out.WriteString(row(string(step.Action), h.showPath(run, step.Path, step.IsDir), step.Note))
	}
	for _, ref := range plan.Refs {
		if ref.New == "" {
			out.WriteString(row(string(undo.Remove), h.showRef(run, ref), "now "+showRefValue(ref.Old)))
		} else {
			out.WriteString(row(string(undo.Restore), h.showRef(run, ref), "to "+showRefValue(ref.New)+", from "+showRefValue(ref.Old)))
		}
	}
	return out.String() + h.showLeft(run, plan.Left)
}

func (h *history) showLeft(run *store.Record, all []undo.Left) string {
	var out strings.Builder
	if len(all) > 0 {
		fmt.Fprintln(&out, term.PaletteFor(os.Stdout).Warn("Left alone:"))
	}
	for _, left := range all {
		subject := h.showPath(run, left.Path, false)
		if left.Ref.Name != "" {
			subject = fmt.Sprintf("%s (was %s, now %s)", h.showRef(run, left.Ref), showRefValue(left.Ref.Old), showRefValue(left.Ref.New))
		}
		why := left.Why
		if left.Forcible {
			why += "; --force puts it back"
		}
		fmt.Fprintf(&out, "  %s: %s\n", subject, why)
	}
	return out.String()
}

// reportUndo ends an undo that began to change things.
func (h *history) reportUndo(run *store.Record, outcome checkpoint.Outcome, stopped error) error {
	const mostFailures = 20
	for _, failure := range outcome.Failures[:min(len(outcome.Failures), mostFailures)] {
		term.Say("%s: %v", h.showPath(run, failure.Path, false), failure.Err)
	}
	next := fmt.Sprintf("repeat the command to go on, or go back with contain undo %s", outcome.ID)
	if stopped != nil {
		return fmt.Errorf("%w; %s", stopped, next)
	}
	if len(outcome.Failures) > 0 {
		return fmt.Errorf("%s failed; mend the cause and %s", term.Count(len(outcome.Failures), "step"), next)
	}
	result := "undone"
	if len(outcome.Left) > 0 {
		result += ", except for " + term.Count(len(outcome.Left), "change") + " left alone"
	}
	term.Say("%s; to bring the changes back: contain undo %s", result, outcome.ID)
	return nil
}
