package ralphint

import (
	"io"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/event"
)

// An Event is a record for an orchestrator's log. Build one with [NewEvent].
//
//	type Event struct {
//		Version int       `json:"version"`
//		Time    time.Time `json:"time"`
//		Kind    Kind      `json:"kind"`
//		Stream  string    `json:"stream"`
//		Scope
//		Payload Payload `json:"payload"`
//	}
type Event = event.Event

// EventKind says what happened.
type EventKind = event.Kind

// The kinds of event; docs/formats.md gives the payload of each.
const (
	EventAdmissionRefused = event.AdmissionRefused
	EventWriteRefused     = event.WriteRefused
	EventRunChanged       = event.RunChanged
	EventRunsLaterChanged = event.RunsLaterChanged
	EventStepSaved        = event.StepSaved
	EventRunEnded         = event.RunEnded
)

// Scope names the work that an event belongs to. Every field is optional.
//
//	type Scope struct {
//		ProjectID string `json:"project_id,omitempty"`
//		PlanID    string `json:"plan_id,omitempty"`
//		TaskID    string `json:"task_id,omitempty"`
//	}
type Scope = event.Scope

// Payload holds an event's details.
//
//	type Payload struct {
//		Provider string `json:"provider"`
//		Reason   string `json:"reason,omitempty"`
//
//		// For WriteRefused:
//		Op      core.Op    `json:"op,omitempty"`
//		Path    string     `json:"path,omitempty"`
//		Process string     `json:"process,omitempty"`
//		Count   int        `json:"count,omitempty"`
//		Fix     advice.Fix `json:"fix,omitzero"`
//
//		// For RunChanged, and with Path for RunsLaterChanged:
//		Run      string `json:"run,omitempty"` // as `contain changes` and `contain undo` take it
//		Added    int    `json:"added,omitempty"`
//		Modified int    `json:"modified,omitempty"`
//		Deleted  int    `json:"deleted,omitempty"`
//		Refs     int    `json:"refs,omitempty"`
//
//		// For StepSaved, with Run and the counts:
//		Step   int    `json:"step,omitempty"`
//		By     string `json:"by,omitempty"`
//		Label  string `json:"label,omitempty"`
//		Prompt string `json:"prompt,omitempty"`
//
//		// For RunEnded, with Run if there is a checkpoint, and Reason if contain ended it:
//		Status *int `json:"status,omitempty"` // as a shell gives it, so 128 and the number of a signal
//		Signal int  `json:"signal,omitempty"`
//	}
type Payload = event.Payload

// An EventSink is a func(Event) error that records an event.
type EventSink = event.Sink

// A Refusal is a change that the boundary stopped, and what would allow it.
//
//	type Refusal struct {
//		core.Refusal
//		Fix Fix
//	}
type Refusal = advice.Refusal

// A Fix is the narrowest way to allow a refused change in a later run.
//
//	type Fix struct {
//		Preset catalog.PresetName `json:"preset,omitempty"`
//		Grant  string             `json:"grant,omitempty"`
//		Note   string             `json:"note,omitempty"` // for people; its wording may change
//		Root   string             `json:"root,omitempty"`
//		Socket string             `json:"socket,omitempty"`
//
//		// Variable, if set, moves the path. Pointing it at a writable directory is
//		// the one fix that is open to a command that already runs.
//		Variable string `json:"variable,omitempty"`
//
//		// Harmless marks a write that its program is known to try, and to work without.
//		Harmless bool `json:"harmless,omitempty"`
//	}
type Fix = advice.Fix

// NewEvent returns an event of the present time and format version.
func NewEvent(kind EventKind, scope Scope, payload Payload) Event {
	return event.New(kind, scope, payload)
}

// JSONLines returns a sink that hands w each event as one line, in one Write.
// So if w is a file opened with O_APPEND, lines from parallel runs stay whole.
// The sink is safe for concurrent use.
func JSONLines(w io.Writer) EventSink { return event.JSONLines(w) }
