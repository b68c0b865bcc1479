package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/view"
	"github.com/contain/contain/internal/term"
)

func (h *history) listSteps(ctx context.Context, t target, asJSON, withDiffs bool) error {
	if withDiffs || t.step > 0 || len(t.paths) > 0 {
		return errors.New("a list of steps takes neither a step nor paths or --diff; for one step, use contain changes RUN.N --diff")
	}
	steps, err := h.Timeline(ctx, t.run)
	if err != nil {
		return err
	}
	if asJSON {
		return printEscapedJSON(view.Timeline{Run: view.OfRun(h.History, t.run), Steps: view.OfSteps(steps)})
	}
	return h.printSteps(t.run, steps)
}

// printSteps prints a run's timeline, grouped by prompt.
func (h *history) printSteps(run *store.Record, steps timeline.Timeline) error {
	out, colours := bufio.NewWriter(os.Stdout), term.PaletteFor(os.Stdout)
	fmt.Fprintf(out, "%s\n%s", h.heading(run), stateRemarks[h.State(run)])
	numbers := steps.Numbers()
	if len(numbers) == 0 {
		fmt.Fprintln(out, "It has no step that changed anything.")
	}
	width := 0
	for _, span := range steps {
		width = max(width, len(showCounts(span.Counts)))
	}
	prompt, day := 0, run.Started.Local().Format(time.DateOnly)
	for _, span := range steps {
		switch {
		case span.Prompt == prompt:
		case span.Prompt == 0 && span.IsStep():
			prompt = 0
			fmt.Fprintln(out, colours.Good("between prompts:"))
		case span.Prompt != 0:
			prompt = span.Prompt
			fmt.Fprintf(out, "%s %s\n", colours.Good(fmt.Sprintf("prompt %d:", prompt)), showLabel(span.PromptText))
		}
		if !span.IsStep() && !span.IsMark() {
			continue
		}
		if today := span.Time.Local().Format(time.DateOnly); today != day {
			day = today
			fmt.Fprintln(out, day)
		}
		number := ""
		if span.IsStep() {
			number = fmt.Sprint(span.Steps)
		}
		label := showLabel(span.Label)
		if remark := authorRemarks[span.By]; remark != "" && span.IsStep() {
			label = colours.Warn(remark) + " " + label
		}
		line := fmt.Sprintf("%5s  %s  %-*s  %s", number, span.Time.Local().Format(time.TimeOnly), width, showCounts(span.Counts), label)
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
	if len(numbers) > 0 {
		fmt.Fprintf(out, "To see a step: contain changes %s.%d --diff. To take it back: contain undo %[1]s.%[2]d\n", run.ID, numbers[len(numbers)-1])
	}
	return out.Flush()
}

var authorRemarks = map[timeline.Author]string{
	timeline.ByUser:  "(yours: the agent was idle)",
	timeline.Unknown: "(after the last save of the killed run)",
}

func showCounts(c store.Counts) string {
	var parts []string
	for _, part := range []struct {
		count int
		what  string
	}{{c.Added, "added"}, {c.Modified, "modified"}, {c.Deleted, "deleted"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.what))
		}
	}
	if c.Refs > 0 {
		parts = append(parts, term.Count(c.Refs, "ref"))
	}
	return strings.Join(parts, ", ")
}

// showLabel makes one short line of text out of whatever a prompt or a command held.
func showLabel(label string) string {
	const most = 70
	text := []rune(strings.Join(strings.Fields(label), " "))
	if len(text) > most {
		return term.Escape(string(text[:most])) + "..."
	}
	return term.Escape(string(text))
}

// showChoice says which steps a list of changes or a plan is about, unless that is the whole run.
func showChoice(run *store.Record, choice timeline.Choice, chosen, spared []int) string {
	text := ""
	if choice != (timeline.Choice{}) {
		text = "Only " + showSteps(chosen) + ".\n"
	}
	if len(spared) > 0 {
		text += fmt.Sprintf("Not the run's own, and so left out: %s; see contain changes --steps %s\n", showSteps(spared), run.ID)
	}
	return text
}

func showSteps(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprint("step ", numbers[0])
	}
	return "steps " + timeline.ShowNumbers(numbers)
}
