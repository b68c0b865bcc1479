package ralphint

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/contain/contain/core"
)

const eventVersion = 1

// EventKind says what happened.
type EventKind string

// The kinds of event.
const (
	EventAdmissionRefused EventKind = "worker.admission_refused"
	EventWriteRefused     EventKind = "worker.write_refused"

	// These two follow a run with a checkpoint. The first counts its changes. The
	// second names one changed file that something unconfined runs later.
	EventRunChanged       EventKind = "worker.run_changed"
	EventRunsLaterChanged EventKind = "worker.runs_later_changed"
)

// An Event is a record for an orchestrator's log. Build one with [NewEvent].
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Kind    EventKind `json:"kind"`
	Stream  string    `json:"stream"`
	Scope
	Payload Payload `json:"payload"`
}

// Scope names the work that an event belongs to. Every field is optional.
type Scope struct {
	ProjectID string `json:"project_id,omitempty"`
	PlanID    string `json:"plan_id,omitempty"`
	TaskID    string `json:"task_id,omitempty"`
}

// Payload holds an event's details.
type Payload struct {
	Provider string `json:"provider"`
	Reason   string `json:"reason,omitempty"`

	// For EventWriteRefused:
	Op      core.Op `json:"op,omitempty"`
	Path    string  `json:"path,omitempty"`
	Process string  `json:"process,omitempty"`
	Count   int     `json:"count,omitempty"`
	Fix     Fix     `json:"fix,omitzero"`

	// For EventRunChanged, and with Path for EventRunsLaterChanged:
	Run      string `json:"run,omitempty"` // as `contain changes` and `contain undo` take it
	Added    int    `json:"added,omitempty"`
	Modified int    `json:"modified,omitempty"`
	Deleted  int    `json:"deleted,omitempty"`
	Refs     int    `json:"refs,omitempty"`
}

// NewEvent returns an event of the present time and format version.
func NewEvent(kind EventKind, scope Scope, payload Payload) Event {
	return Event{Version: eventVersion, Time: time.Now().UTC(), Kind: kind, Stream: "service", Scope: scope, Payload: payload}
}

// An EventSink records an event.
type EventSink func(Event) error

// JSONLines returns a sink that hands w each event as one line, in one Write.
// So if w is a file opened with O_APPEND, lines from parallel runs stay whole.
// The sink is safe for concurrent use.
func JSONLines(w io.Writer) EventSink {
	var mu sync.Mutex
	return func(e Event) error {
		mu.Lock()
		defer mu.Unlock()
		return json.NewEncoder(w).Encode(e)
	}
}
