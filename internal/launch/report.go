package launch

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/event"
	"github.com/contain/contain/internal/plan"
)

// watchRefusals sets r.watch, if the options ask to be told of refusals.
func (r *run) watchRefusals() {
	records := r.plan.RecordRefusals && r.plan.Events != nil
	if r.plan.OnRefusal == nil && !records {
		return
	}
	advisor := sync.OnceValue(func() *advice.Advisor { return advice.New(r.plan.Env, r.policy) })
	r.watch = func(change core.Refusal) {
		refusal := advice.Refusal{Refusal: change, Fix: advisor().Fix(change)}
		if r.plan.OnRefusal != nil {
			r.plan.OnRefusal(refusal)
		}
		if records {
			r.refusals.Add(refusal)
		}
	}
}

func (r *run) recordRefusals() {
	Record(r.plan.Options, event.WriteRefused, event.Refusals(r.refusals.Take())...)
}

// recordChanges follows a run with a checkpoint. With an error, the summary may be incomplete.
func (r *run) recordChanges(s checkpoint.Summary, err error) {
	counts := event.Payload{Run: s.ID, Added: s.Added, Modified: s.Modified, Deleted: s.Deleted, Refs: s.Refs}
	if err != nil {
		counts.Reason = err.Error()
	}
	Record(r.plan.Options, event.RunChanged, counts)
	for _, path := range s.RunsLater {
		Record(r.plan.Options, event.RunsLaterChanged, event.Payload{Run: s.ID, Path: path})
	}
}

// recordEnd takes the error that the wait for the command gave.
func (r *run) recordEnd(status syscall.WaitStatus, err error) {
	code := status.ExitStatus()
	payload := event.Payload{Run: r.id(), Status: &code}
	if status.Signaled() {
		code, payload.Signal = 128+int(status.Signal()), int(status.Signal())
	}
	if ownFailure := new(exec.ExitError); err != nil && !errors.As(err, &ownFailure) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		payload.Reason = err.Error()
	}
	Record(r.plan.Options, event.RunEnded, payload)
}

// id returns "" for a run with no checkpoint.
func (r *run) id() string {
	if r.checkpoint == nil {
		return ""
	}
	return r.checkpoint.ID
}

// Failed returns the error of a launch, and records it if it is a refused admission.
func Failed(o config.Options, err error) error {
	if !errors.Is(err, plan.ErrProviderIncapable) && !errors.Is(err, core.ErrContainmentUnavailable) {
		return err
	}
	if sinkErr := emit(o, event.AdmissionRefused, event.Payload{Reason: err.Error()}); sinkErr != nil {
		return fmt.Errorf("%w (and the event was not recorded: %w)", err, sinkErr)
	}
	return err
}

// Record emits events whose loss does not fail the run.
func Record(o config.Options, kind event.Kind, payloads ...event.Payload) {
	for _, payload := range payloads {
		err := emit(o, kind, payload)
		if err == nil {
			continue
		}
		if o.OnNotice != nil {
			o.OnNotice(fmt.Sprintf("cannot record the event %s: %v", kind, err))
		}
		return
	}
}

func emit(o config.Options, kind event.Kind, payload event.Payload) error {
	if o.Events == nil {
		return nil
	}
	payload.Provider = o.Binding.Name
	return o.Events(event.New(kind, o.Scope, payload))
}
