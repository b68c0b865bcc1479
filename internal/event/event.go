// Package event defines the records that a run sends to an orchestrator's log.
package event

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
)

const version = 1

// Kind says what happened.
type Kind string

// The kinds of event.
const (
	AdmissionRefused Kind = "worker.admission_refused"
	WriteRefused     Kind = "worker.write_refused"

	// These two follow a run with a checkpoint. The first counts its changes. The
	// second names one changed file that something unconfined runs later.
	RunChanged       Kind = "worker.run_changed"
	RunsLaterChanged Kind = "worker.runs_later_changed"

	// StepSaved comes while a run with a checkpoint goes on, from another goroutine.
	StepSaved Kind = "worker.step_saved"

	// RunEnded is the last event of every run whose command has started.
	RunEnded Kind = "worker.run_ended"
)

// An Event is a record for an orchestrator's log. Build one with [New].
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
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

	// For WriteRefused:
	Op      core.Op    `json:"op,omitempty"`
	Path    string     `json:"path,omitempty"`
	Process string     `json:"process,omitempty"`
	Count   int        `json:"count,omitempty"`
	Fix     advice.Fix `json:"fix,omitzero"`

	// For RunChanged, and with Path for RunsLaterChanged:
	Run      string `json:"run,omitempty"` // as `contain changes` and `contain undo` take it
	Added    int    `json:"added,omitempty"`
	Modified int    `json:"modified,omitempty"`
	Deleted  int    `json:"deleted,omitempty"`
	Refs     int    `json:"refs,omitempty"`

	// For StepSaved, with Run and the counts:
	Step   int    `json:"step,omitempty"`
	By     string `json:"by,omitempty"`
	Label  string `json:"label,omitempty"`
	Prompt string `json:"prompt,omitempty"`

	// For RunEnded, with Run if there is a checkpoint, and Reason if contain ended it:
	Status *int `json:"status,omitempty"` // as a shell gives it, so 128 and the number of a signal
	Signal int  `json:"signal,omitempty"`
}

// New returns an event of the present time and format version.
func New(kind Kind, scope Scope, payload Payload) Event {
	return Event{Version: version, Time: time.Now().UTC(), Kind: kind, Stream: "service", Scope: scope, Payload: payload}
}

// An Sink records an event.
type Sink func(Event) error

// JSONLines returns a sink that hands w each event as one line, in one Write.
// So if w is a file opened with O_APPEND, lines from parallel runs stay whole.
// The sink is safe for concurrent use.
func JSONLines(w io.Writer) Sink {
	var mu sync.Mutex
	return func(e Event) error {
		mu.Lock()
		defer mu.Unlock()
		return json.NewEncoder(w).Encode(e)
	}
}

// Refusals returns a payload for each group of refusals, and one for the overflow.
func Refusals(s advice.Summary) (payloads []Payload) {
	for _, g := range s.Groups {
		payloads = append(payloads, Payload{Op: g.Op, Path: g.Path, Process: g.Process, Count: g.Count, Fix: g.Fix})
	}
	if s.Overflow > 0 {
		payloads = append(payloads, Payload{Count: s.Overflow, Reason: fmt.Sprintf("beyond the first %d groups", advice.MaxGroups)})
	}
	return payloads
}
