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
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const changesExamples = `  contain changes
  contain changes --diff
  contain changes --list
  contain changes --json 3f9a1c07
`

func defineChanges(flags *pflag.FlagSet) func([]string) error {
	diff := flags.Bool("diff", false, "show the lines that changed")
	asJSON := flags.Bool("json", false, "print JSON")
	list := flags.Bool("list", false, "list this checkout's runs instead")
	all := flags.Bool("all", false, "list the runs of every checkout")
	root := addHistoryFlags(flags)
	return func(args []string) error {
		listing := *list || *all
		if listing && (*diff || len(args) > 0) {
			return errors.New("a list of runs takes neither a run nor --diff")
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
		run, err := h.findRun(args)
		if err != nil {
			return err
		}
		report, err := h.Changes(ctx, run)
		if err != nil {
			return err
		}
		if *asJSON {
			return h.printChangesJSON(run, report, *diff)
		}
		defer h.hintAtEarlierRun(run, "changes")
		return h.printChanges(run, report, *diff)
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
	checkpoint.Running:  "It is still going on. These are the changes so far.\n",
	checkpoint.CutShort: "It was cut short, so changes that were made soon afterwards count as its own.\n",
}

func (h *history) printChanges(run *store.Record, report checkpoint.Report, withDiffs bool) error {
	out, colours := bufio.NewWriter(os.Stdout), term.PaletteFor(os.Stdout)
	fmt.Fprintf(out, "%s\n%s", h.heading(run), stateRemarks[h.State(run)])
	if report.Counts == (store.Counts{}) {
		fmt.Fprintln(out, "It changed nothing.")
	}
	for _, file := range report.Files {
		fmt.Fprint(out, row(string(file.Kind()), h.showPath(run, file.Path, file.IsDir()), file.Note))
	}
	for _, ref := range report.Refs {
		note := fmt.Sprintf("was %s, now %s", showRefValue(ref.Old), showRefValue(ref.New))
		if ref.Sibling {
			note += "; another worktree's"
		}
		fmt.Fprint(out, row("ref", h.showRef(run, ref), note))
	}
	if len(report.RunsLater) > 0 {
		fmt.Fprintln(out, colours.Warn("Runs later, outside the boundary:"))
	}
	for _, alarm := range report.RunsLater {
		fmt.Fprint(out, row(string(alarm.Kind), h.showPath(run, alarm.Path, false), alarm.Detail()))
	}
	if len(report.NotSaved) > 0 {
		fmt.Fprintln(out, "Not saved, so changes there are neither listed nor undone:")
	}
	const mostNotSaved = 20 // Python leaves an ignored directory in each package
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
