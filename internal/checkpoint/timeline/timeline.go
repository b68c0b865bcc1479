// Package timeline makes a run's steps out of its saves, and says what it takes to
// undo some of them.
//
// A step is the change between two saves, unless that is empty.
package timeline

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
)

// An Author says who made a change.
type Author string

// The authors.
const (
	ByRun   Author = "run"
	ByUser  Author = "user"    // the agent's hooks show that it was idle
	ByUndo  Author = "undo"    // it took back other steps
	Unknown Author = "unknown" // it came after the last save of a run that was killed
)

// IsRuns reports whether an undo of the whole run takes such a change back.
func (a Author) IsRuns() bool { return a == ByRun || a == ByUndo }

// A Span is the time from one save to the next.
type Span struct {
	store.Save // that ends it
	Began      time.Time
	By         Author
	// Label is the command that was running, or else the message of the save that came next.
	Label string
	// Prompt is the number of the prompt that the span belongs to, or 0.
	Prompt     int
	PromptText string

	Before, After snapshot.Entry
}

// A Timeline is the spans of one run, oldest first.
type Timeline []Span

// New returns the timeline of a run. Tree gives the snapshot of a save.
func New(r *store.Record, saves []store.Save, tree func(store.Save) snapshot.Entry) (t Timeline) {
	// Without a prompt, nothing shows that the hooks work.
	isIdle := r.IsAgent && slices.ContainsFunc(saves, func(s store.Save) bool { return s.Cause == store.Prompt })
	next := Span{Began: r.Started, Before: snapshot.Top(r.Before)}
	unlabelled, isBetweenTurns := 0, false
	for _, save := range saves {
		span := next
		span.Save, span.After, span.By = save, tree(save), ByRun
		switch {
		case save.Cause == store.Undone:
			span.By, span.Label = ByUndo, "undo of "+ShowNumbers(save.Undoes)
		case save.Cause == store.Late:
			span.By, span.Label = Unknown, ""
		case isIdle:
			span.By = ByUser
		case isBetweenTurns:
			span.Prompt, span.PromptText = 0, "" // the shell or script that started the agent is at work
		}
		t = append(t, span)
		next.Began, next.Before = save.Time, span.After
		isBetweenTurns = save.Cause == store.Idle || (isBetweenTurns && save.Cause != store.Prompt && save.Cause != store.Command)
		switch save.Cause {
		case store.Prompt:
			next.Prompt, next.PromptText, next.Label, isIdle, unlabelled = next.Prompt+1, string(save.Text), "", false, len(t)
		case store.Command:
			next.Label, isIdle, unlabelled = string(save.Text), false, len(t)
		case store.Idle:
			next.Label, isIdle = "", r.IsAgent
		case store.Asked:
			t[unlabelled:].label(string(save.Text))
			unlabelled = len(t)
		}
	}
	return t
}

// label gives a message to the last step. If there is none, it goes to the last span, as a mark.
func (t Timeline) label(message string) {
	for i, span := range slices.Backward(t) {
		if span.IsStep() && span.By != ByUndo && message != "" {
			t[i].Label = message
			return
		}
	}
	t[len(t)-1].Label = message
}

// IsMark reports whether a span is no step, but has a message of its own to show.
func (s Span) IsMark() bool {
	return !s.IsStep() && s.Cause == store.Asked && s.Label != "" && s.Label == string(s.Text)
}

// Numbers returns those of the steps.
func (t Timeline) Numbers() (numbers []int) {
	for _, span := range t {
		if span.IsStep() {
			numbers = append(numbers, span.Steps)
		}
	}
	return numbers
}

// ShowNumbers writes ascending numbers as "1-3, 5".
func ShowNumbers(numbers []int) string {
	var ranges []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		text := strconv.Itoa(numbers[first])
		if last > first {
			text += "-" + strconv.Itoa(numbers[last])
		}
		ranges, first = append(ranges, text), last+1
	}
	return strings.Join(ranges, ", ")
}

// A Choice names some steps of a run. The zero value names the whole run.
type Choice struct {
	Step  int
	Since bool // also all after Step
	// Last names the steps of the last prompt that has not been undone, or in a run
	// with no prompts, the last such step.
	Last bool
}

// ParseName splits RUN.N, in which either part may be missing.
func ParseName(name string) (run string, step int, err error) {
	run, number, hasStep := strings.Cut(name, ".")
	if !hasStep {
		return run, 0, nil
	}
	if step, err = strconv.Atoi(number); err != nil || step <= 0 {
		return "", 0, fmt.Errorf("%q is neither a run nor a step, such as 3f9a1c07.2", name)
	}
	return run, step, nil
}

// A Selection is a stretch of a timeline, and which of its spans are to be undone.
type Selection struct {
	Spans    Timeline
	IsChosen []bool
}

// Chosen returns the spans that are to be undone.
func (s Selection) Chosen() (t Timeline) { return s.filter(true) }

// Spared returns the others.
func (s Selection) Spared() (t Timeline) { return s.filter(false) }

func (s Selection) filter(chosen bool) (t Timeline) {
	for i, span := range s.Spans {
		if s.IsChosen[i] == chosen {
			t = append(t, span)
		}
	}
	return t
}

// Select resolves a choice. Undone are the steps that undos have taken back since the run ended.
func (t Timeline) Select(c Choice, undone []int) (Selection, error) {
	first, last := 0, len(t)-1
	switch {
	case c.Last && (c.Step > 0 || c.Since):
		return Selection{}, errors.New("name either a step or the last prompt")
	case c.Since && c.Step == 0:
		return Selection{}, errors.New("name the step to go back to, as RUN.N")
	case c.Last:
		if first, last = t.lastPrompt(undone); first < 0 {
			return Selection{}, errors.New("it has no step that is still to be undone")
		}
	case c.Step > 0:
		first = slices.IndexFunc(t, func(span Span) bool { return span.IsStep() && span.Steps == c.Step })
		if known := t.Numbers(); first < 0 && len(known) == 0 {
			return Selection{}, fmt.Errorf("it has no step %d, nor any other", c.Step)
		} else if first < 0 {
			return Selection{}, fmt.Errorf("it has no step %d; it has %s", c.Step, ShowNumbers(known))
		}
		if !c.Since {
			last = first
		}
	}
	s := Selection{Spans: t[first : last+1]}
	for i, span := range s.Spans {
		s.IsChosen = append(s.IsChosen, span.By.IsRuns() || (i == 0 && c.Step > 0))
	}
	return s, nil
}

// lastPrompt returns the first and the last span of what Choice.Last names, or -1.
func (t Timeline) lastPrompt(undone []int) (first, last int) {
	first, last = -1, -1
	for i, span := range slices.Backward(t) {
		isUndone := slices.Contains(undone, span.Steps)
		switch {
		case !span.IsStep():
		case last >= 0 && (span.Prompt != t[last].Prompt || span.Prompt == 0):
			return first, last
		case span.By == ByUndo && !isUndone:
			undone = slices.Concat(undone, span.Undoes)
		case span.By == ByRun && (!isUndone || last >= 0):
			first, last = i, max(last, i)
		}
	}
	return first, last
}

// Thinned returns the saves that keep one step for each stretch of one prompt and author.
// Their counts are still those of the last step in it.
func (t Timeline) Thinned() (saves []store.Save) {
	for i, span := range t {
		isInside := i+1 < len(t) && t[i+1].By == span.By && span.By != ByUndo
		if (span.Cause != store.Quiet && span.Cause != store.Command) || !isInside {
			saves = append(saves, span.Save)
		}
	}
	return saves
}
