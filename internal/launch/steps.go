package launch

import (
	"errors"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/event"
	"github.com/contain/contain/internal/steps"
)

// startSteps has a run with a checkpoint save its steps, and tells the command where to ask for more.
func (r *run) startSteps(e *environ.Env) (err error) {
	// An outer run's steps reach further than this run may.
	e.Unset(steps.SocketVariable)
	e.Unset(steps.RunVariable)
	if r.checkpoint == nil {
		return nil
	}
	if r.steps, err = steps.Start(r.checkpoint, checkpoint.User{Env: environ.Own()}, r.recordStep); err != nil {
		r.notify(err.Error())
		return nil
	}
	e.SetAll(steps.SocketVariable+"="+r.steps.Socket, steps.RunVariable+"="+r.checkpoint.ID)
	r.supplyHooks(e)
	if !r.contained() {
		return nil
	}
	restrictions := r.policy.Restrictions()
	restrictions.Sockets = append(restrictions.Sockets, r.steps.Socket)
	r.policy, err = r.policy.Restrict(restrictions)
	return err
}

func (r *run) recordStep(step timeline.Span) {
	Record(r.plan.Options, event.StepSaved, event.Payload{
		Run: r.checkpoint.ID, Step: step.Steps, By: string(step.By), Label: step.Label, Prompt: step.PromptText,
		Added: step.Counts.Added, Modified: step.Counts.Modified, Deleted: step.Counts.Deleted, Refs: step.Counts.Refs,
	})
}

func (r *run) save(message string) (step int, err error) {
	if r.steps == nil {
		return 0, errors.New("the run has no checkpoint; set Options.Checkpoint")
	}
	return r.steps.Save(store.Asked, message)
}
