package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/view"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const changesExamples = `  contain changes
  contain changes --diff
  contain changes --diff -- src
  contain changes --steps
  contain changes --diff 3f9a1c07.2
  contain changes --list
  contain changes --json 3f9a1c07
`

func defineChanges(flags *pflag.FlagSet) func([]string) error {
	diff := flags.Bool("diff", false, "show the lines that changed")
	asJSON := flags.Bool("json", false, "print JSON")
	listSteps := flags.Bool("steps", false, "list the run's steps instead")
	list := flags.Bool("list", false, "list this checkout's runs instead")
	all := flags.Bool("all", false, "list the runs of every checkout")
	root := addHistoryFlags(flags)
	return func(args []string) error {
		listing := *list || *all
		if listing && (*diff || *listSteps || len(args) > 0) {
			return errors.New("a list of runs takes neither a run nor --diff or --steps")
		}
		ctx := context.Background()
		h, err := openHistory(ctx, *root)
		if listing && errors.Is(err, checkpoint.ErrNoRuns) {
			return new(history).printRuns(nil, *asJSON, *all)
		}
		if err != nil {
			return err
		}
		defer h.Close()
		if *all {
			return h.printRuns(h.All(), *asJSON, true)
		}
		if *list {
			return h.printRuns(h.In(h.dir), *asJSON, false)
		}
		t, err := h.readTarget(args, flags.ArgsLenAtDash())
		if err != nil {
			return err
		}
		if *listSteps {
			return h.listSteps(ctx, t, *asJSON, *diff)
		}
		run := t.run
		report, err := h.Changes(ctx, run, timeline.Choice{Step: t.step}, t.paths...)
		if err != nil {
			return err
		}
		if *asJSON {
			changes, err := view.OfChanges(h.History, run, report, *diff)
			if err != nil {
				return err
			}
			return printEscapedJSON(changes)
		}
		defer h.hintAtEarlierRun(run, "changes")
		return h.printChanges(t, report, *diff)
	}
}

func (h *history) printRuns(runs []*store.Record, asJSON, withRoots bool) error {
	if asJSON {
		return h.printRunsJSON(runs)
	}
	if len(runs) == 0 {
		notice("no run has a checkpoint here; contain dev and contain run --checkpoint take one")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, run := range runs {
		outcome := cmp.Or(checkpoint.CountText(run.Counts), "no change")
		state := h.State(run)
		if state != checkpoint.Ended {
			outcome = string(state)
		}
		fmt.Fprintf(out, "%s\t%s\t", run.ID, showTime(run.Started))
		if withRoots {
			fmt.Fprintf(out, "%s\t", h.showRoot(run))
		}
		fmt.Fprintf(out, "%s\t%s\n", outcome, showCommand(run))
	}
	return out.Flush()
}

// stateRemarks say how far to trust the changes of a run that has no proper end.
var stateRemarks = map[checkpoint.State]string{
	checkpoint.Running:  "It is still going on.\n",
	checkpoint.CutShort: "It was cut short, so its last step may hold later changes.\n",
	checkpoint.Bare:     "It is a checkpoint with no run, so every change since then counts.\n",
}

func (h *history) printChanges(t target, report checkpoint.Report, withDiffs bool) error {
	run, paths := t.run, t.paths
	out, colours := bufio.NewWriter(os.Stdout), term.PaletteFor(os.Stdout)
	fmt.Fprint(out, h.heading(run), "\n", stateRemarks[h.State(run)], showChoice(run, timeline.Choice{Step: t.step}, report.Chosen, report.Spared))
	if report.Counts == (store.Counts{}) {
		fmt.Fprintf(out, "It changed nothing%s.\n", strings.Repeat(" there", min(len(paths), 1)))
	}
	var items []item
	for _, file := range report.Files {
		items = append(items, h.fileItem(run, string(file.Kind()), file.Path, file.IsDir(), file.Note))
	}
	for _, ref := range report.Refs {
		note := fmt.Sprintf("was %s, now %s", showRefValue(ref.Old), showRefValue(ref.New))
		if ref.Old == ref.New {
			note = "an older stash was dropped"
		}
		if ref.Sibling {
			note += "; another worktree's"
		}
		items = append(items, h.refItem(run, "ref", ref, note))
	}
	fmt.Fprint(out, h.showItems(run, paths, items))
	if len(report.RunsLater) > 0 {
		fmt.Fprintln(out, colours.Warn("Runs later, outside the boundary:"))
	}
	for _, alarm := range report.RunsLater {
		fmt.Fprint(out, row(string(alarm.Kind), h.showPath(run, alarm.Path, false), alarm.Detail()))
	}
	if len(report.NotSaved) > 0 {
		fmt.Fprintln(out, "Not saved, so changes there are neither listed nor undone:")
	}
	const mostNotSaved = 20
	for _, file := range report.NotSaved[:min(len(report.NotSaved), mostNotSaved)] {
		fmt.Fprintf(out, "  %s  (%s)\n", h.showPath(run, file.Path, file.IsDir()), file.Note)
	}
	if len(report.NotSaved) > mostNotSaved {
		fmt.Fprintf(out, "  and %d more, which --json lists\n", len(report.NotSaved)-mostNotSaved)
	}
	var err error
	if withDiffs {
		err = h.printDiffs(out, run, report.Files)
	}
	return cmp.Or(out.Flush(), err)
}

func (h *history) printDiffs(out *bufio.Writer, run *store.Record, files []change.File) error {
	colours := term.PaletteFor(os.Stdout)
	for _, file := range files {
		hunks, whyNot, err := h.Diff(file)
		if err != nil {
			return err
		}
		name := h.showPath(run, file.Path, false)
		if whyNot != "" {
			fmt.Fprintf(out, "\nNo diff for %s: it is %s.\n", name, whyNot)
		}
		if hunks == "" {
			continue
		}
		oldName, newName := name, name
		if !file.Before.Exists() {
			oldName = os.DevNull
		}
		if !file.After.Exists() {
			newName = os.DevNull
		}
		fmt.Fprintf(out, "\n--- %s\n+++ %s\n", oldName, newName)
		for line := range strings.Lines(hunks) {
			fmt.Fprintln(out, showDiffLine(colours, strings.TrimSuffix(line, "\n")))
		}
	}
	return nil
}

// showDiffLine escapes all that could steer a terminal, but for tabs. It does
// so for a pipe too, since that often ends in a pager.
func showDiffLine(colours term.Palette, line string) string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = term.Escape(cell)
	}
	line = strings.Join(cells, "\t")
	switch line[0] {
	case '+':
		return colours.Good(line)
	case '-':
		return colours.Bad(line)
	}
	return line
}
