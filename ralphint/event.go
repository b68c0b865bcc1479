package ralphint

import (
	"io"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/event"
)

// An Event is a record for an orchestrator's log. Build one with [NewEvent].
type Event = event.Event

// EventKind says what happened.
type EventKind = event.Kind

// The kinds of event; docs/ralph.md gives the payload of each.
const (
	EventAdmissionRefused = event.AdmissionRefused
	EventWriteRefused     = event.WriteRefused
	EventRunChanged       = event.RunChanged
	EventRunsLaterChanged = event.RunsLaterChanged
)

// Scope names the work that an event belongs to. Every field is optional.
type Scope = event.Scope

// Payload holds an event's details.
type Payload = event.Payload

// An EventSink is a func(Event) error that records an event.
type EventSink = event.Sink

// A Refusal is a change that the boundary stopped, and what would allow it.
type Refusal = advice.Refusal

// A Fix is the narrowest way to allow a refused change in a later run.
type Fix = advice.Fix

// NewEvent returns an event of the present time and format version.
func NewEvent(kind EventKind, scope Scope, payload Payload) Event {
	return event.New(kind, scope, payload)
}

// JSONLines returns a sink that hands w each event as one line, in one Write.
// So if w is a file opened with O_APPEND, lines from parallel runs stay whole.
// The sink is safe for concurrent use.
func JSONLines(w io.Writer) EventSink { return event.JSONLines(w) }
