// Package view has runs, their changes and undos in the shape that programs get
// them: as JSON from the command line, and as values from package ralphint.
package view

import (
	"time"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/checkpoint/undo"
)

// A Run is one run that has a checkpoint, or one undo.
type Run struct {
	ID      string           `json:"id"`
	Root    string           `json:"root"`
	Command []string         `json:"command"`
	State   checkpoint.State `json:"state"`
	Started time.Time        `json:"started"`
	Ended   time.Time        `json:"ended,omitzero"`
	Undoes  string           `json:"undoes,omitempty"`
	Counts  store.Counts     `json:"counts"`
}

// Changes are what a run changed.
type Changes struct {
	Run
	// Steps are all that the run has, whichever of them the other fields are about.
	Steps     []Step `json:"steps"`
	Files     []File `json:"files"`
	Refs      []Ref  `json:"refs"`
	RunsLater []File `json:"runs_later"`
	NotSaved  []File `json:"not_saved"`
}

// A Step is the change between two saves of a run.
type Step struct {
	Number int             `json:"number"`
	Time   time.Time       `json:"time"`
	By     timeline.Author `json:"by"`
	Label  string          `json:"label,omitempty"`
	// Prompt counts the prompts up to this step, and PromptText is the last of them.
	Prompt     int          `json:"prompt,omitempty"`
	PromptText string       `json:"prompt_text,omitempty"`
	Counts     store.Counts `json:"counts"`
}

// A Timeline is a run with its steps, and without their files.
type Timeline struct {
	Run
	Steps []Step `json:"steps"`
}

// OfSteps describes the steps of a timeline.
func OfSteps(t timeline.Timeline) []Step {
	steps := []Step{}
	for _, s := range t {
		if s.IsStep() {
			steps = append(steps, Step{Number: s.Steps, Time: s.Time, By: s.By, Label: s.Label, Prompt: s.Prompt, PromptText: s.PromptText, Counts: s.Counts})
		}
	}
	return steps
}

// A File is a changed file, or one that was not saved. Its path is absolute.
type File struct {
	Path      string      `json:"path"`
	Change    change.Kind `json:"change,omitempty"`
	Directory bool        `json:"directory,omitempty"`
	Note      string      `json:"note,omitempty"`
	Keys      []string    `json:"keys,omitempty"`
	Diff      string      `json:"diff,omitempty"`
}

// A Ref is a git ref that was made, moved or deleted. A missing one has the value "".
type Ref struct {
	GitDir        string `json:"git_dir"`
	Name          string `json:"name"`
	Old           string `json:"old"`
	New           string `json:"new"`
	OtherWorktree bool   `json:"other_worktree,omitempty"`
}

// OfRun describes a record.
func OfRun(h *checkpoint.History, r *store.Record) Run {
	return Run{
		ID: r.ID, Root: string(r.Root), Command: append([]string{}, store.Strings(r.Command)...), State: h.State(r),
		Started: r.Started, Ended: r.Ended, Undoes: r.Undoes, Counts: r.Counts,
	}
}

// OfChanges describes a run's report.
func OfChanges(h *checkpoint.History, r *store.Record, report checkpoint.Report, withDiffs bool) (Changes, error) {
	c := Changes{Run: OfRun(h, r), Steps: OfSteps(report.Steps), Files: []File{}, Refs: []Ref{}, RunsLater: []File{}, NotSaved: []File{}}
	c.Counts = report.Counts
	for _, file := range report.Files {
		entry := File{Path: file.Path, Change: file.Kind(), Directory: file.IsDir(), Note: file.Note}
		if withDiffs {
			var err error
			if entry.Diff, _, err = h.Diff(file); err != nil {
				return Changes{}, err
			}
		}
		c.Files = append(c.Files, entry)
	}
	for _, ref := range report.Refs {
		c.Refs = append(c.Refs, Ref{GitDir: ref.GitDir, Name: ref.Name, Old: ref.Old, New: ref.New, OtherWorktree: ref.Sibling})
	}
	for _, alarm := range report.RunsLater {
		c.RunsLater = append(c.RunsLater, File{Path: alarm.Path, Change: alarm.Kind, Note: alarm.What, Keys: alarm.Keys})
	}
	for _, file := range report.NotSaved {
		c.NotSaved = append(c.NotSaved, File{Path: file.Path, Directory: file.IsDir(), Note: file.Note})
	}
	return c, nil
}

// An Undone is the plan of an undo, and what became of it.
type Undone struct {
	Run string `json:"run"`
	// Steps are those that it takes back.
	Steps []int `json:"steps"`
	// Undo is the undo's own id, with which it can be undone. It is "" if nothing was changed.
	Undo string `json:"undo,omitempty"`
	// Done is set if the plan was carried out, and nothing had to be left.
	Done    bool     `json:"done"`
	Actions []Action `json:"actions"`
	Left    []Left   `json:"left"`
}

// An Action restores or removes a path, or a ref of the git directory at that path.
type Action struct {
	Action    undo.Verb `json:"action"`
	Path      string    `json:"path"`
	Ref       string    `json:"ref,omitempty"`
	Directory bool      `json:"directory,omitempty"`
	Note      string    `json:"note,omitempty"`
}

// A Left is a change that was not undone.
type Left struct {
	Path   string `json:"path"`
	Ref    string `json:"ref,omitempty"`
	Reason string `json:"reason"`
	// Forcible is set if a forced undo would put it back.
	Forcible bool `json:"forcible,omitempty"`
}

// OfUndo describes an outcome that has a plan.
func OfUndo(request checkpoint.UndoRequest, outcome checkpoint.Outcome) Undone {
	u := Undone{Run: request.Run.ID, Steps: append([]int{}, outcome.Steps...), Undo: outcome.ID, Actions: []Action{}, Left: []Left{}}
	for _, a := range outcome.Plan.Actions {
		u.Actions = append(u.Actions, Action{Action: a.Verb, Path: a.Path, Directory: a.IsDir, Note: a.Note})
	}
	for _, ref := range outcome.Plan.Refs {
		action := Action{Action: undo.Restore, Path: ref.GitDir, Ref: ref.Name}
		if ref.New == "" {
			action.Action = undo.Remove
		}
		u.Actions = append(u.Actions, action)
	}
	for _, left := range outcome.Plan.Left {
		u.Left = append(u.Left, Left{Path: left.Path, Ref: left.Ref.Name, Reason: left.Why, Forcible: left.Forcible})
	}
	for _, failure := range outcome.Failures {
		u.Left = append(u.Left, Left{Path: failure.Path, Reason: failure.Why})
	}
	u.Done = len(u.Left) == 0 && !request.DryRun && (outcome.ID != "" || outcome.Plan.IsEmpty)
	return u
}
