package ralphint

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/launch"
)

// A reporter passes what happens in one run to the callbacks of its Options.
type reporter struct {
	Options
	provider string
	refusals advice.Tally[Refusal]
}

// admit returns the reporter of a run that may go ahead.
func admit(cmd *exec.Cmd, o Options) (*reporter, error) {
	r := &reporter{Options: o, provider: cmp.Or(o.Binding.Name, filepath.Base(cmd.Path))}
	_, err := Admit(o.ContainmentRoot != "", o.Binding, launch.Unsupported())
	return r, r.failed(err)
}

func (r *reporter) hooks() launch.Hooks {
	hooks := launch.Hooks{Notice: r.OnNotice, Ask: r.Ask, Changed: r.changed}
	if r.OnRefusal != nil || r.recordsRefusals() {
		hooks.Refusal = r.refused
	}
	return hooks
}

func (r *reporter) recordsRefusals() bool { return r.RecordRefusals && r.Events != nil }

func (r *reporter) refused(change core.Refusal, fix advice.Fix) {
	refusal := newRefusal(change, fix)
	if r.OnRefusal != nil {
		r.OnRefusal(refusal)
	}
	if r.recordsRefusals() {
		refusal.PID = 0 // so that a program's repeats form one group
		r.refusals.Add(refusal)
	}
}

func (r *reporter) changed(s checkpoint.Summary, err error) {
	counts := Payload{Run: s.ID, Added: s.Added, Modified: s.Modified, Deleted: s.Deleted, Refs: s.Refs}
	if err != nil {
		counts.Reason = err.Error()
	}
	r.record(EventRunChanged, counts)
	for _, path := range s.RunsLater {
		r.record(EventRunsLaterChanged, Payload{Run: s.ID, Path: path})
	}
}

// failed returns err, and records it if it is a refused admission.
func (r *reporter) failed(err error) error {
	if !errors.Is(err, ErrProviderIncapable) && !errors.Is(err, core.ErrContainmentUnavailable) {
		return err
	}
	if sinkErr := r.emit(EventAdmissionRefused, Payload{Reason: err.Error()}); sinkErr != nil {
		return fmt.Errorf("%w (and the event was not recorded: %w)", err, sinkErr)
	}
	return err
}

// ended records the refusals of a command that has run.
func (r *reporter) ended() {
	groups, overflow := r.refusals.Take()
	var payloads []Payload
	for _, g := range groups {
		payloads = append(payloads, Payload{Op: g.Refusal.Op, Path: g.Refusal.Path, Process: g.Refusal.Process, Count: g.Count, Fix: g.Refusal.Fix})
	}
	if overflow > 0 {
		payloads = append(payloads, Payload{Count: overflow, Reason: fmt.Sprintf("beyond the first %d groups", advice.MaxGroups)})
	}
	r.record(EventWriteRefused, payloads...)
}

// record emits events whose loss does not fail the run.
func (r *reporter) record(kind EventKind, payloads ...Payload) {
	for _, payload := range payloads {
		err := r.emit(kind, payload)
		if err == nil {
			continue
		}
		if r.OnNotice != nil {
			r.OnNotice(fmt.Sprintf("cannot record the event %s: %v", kind, err))
		}
		return
	}
}

func (r *reporter) emit(kind EventKind, payload Payload) error {
	if r.Events == nil {
		return nil
	}
	payload.Provider = r.provider
	return r.Events(NewEvent(kind, r.Scope, payload))
}
