// Package launch picks this system's backend, and takes a command through a run:
// it prepares what the plan calls for, starts the command, and cleans up after it.
package launch

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/scratch"
)

// Hooks tell the caller about a run. Each may be nil.
type Hooks struct {
	Notice  func(string)
	Refusal func(core.Refusal, advice.Fix) // setting it turns watching on
	Ask     func(question string) bool     // for consent to a provider's set-up step

	// Changed follows a run with a checkpoint. With an error, the summary may be incomplete.
	Changed func(checkpoint.Summary, error)

	hold *hold // set by Supervise
}

// A run is the state that [Start] and [Supervise] share: all but the waiting.
type run struct {
	cmd      *exec.Cmd
	settings plan.Settings
	hooks    Hooks
	project  string // what the declarations are relative to

	// Unset for an unconfined run:
	plan       plan.Plan
	policy     core.Policy
	checkpoint *checkpoint.Run
	scratch    *scratch.Space
	private    *scratch.PrivateTemp // nil if the run has none, or keeps it in memory
	watch      func(core.Refusal)
	ended      func() error // delivers the refusals that watch has not had yet
}

// Plan checks a contained run of cmd, and changes nothing.
func Plan(cmd *exec.Cmd, s plan.Settings) (plan.Plan, error) {
	p, err := plan.New(s, environ.Of(cmd), cmd.Args)
	if err == nil && p.Scratch == plan.ScratchInside {
		err = scratch.CheckInside(p.Policy.Root())
	}
	if err == nil {
		err = checkStore(&p)
	}
	return p, err
}

// ScratchPattern is what the temp directory of a planned run will look like.
func ScratchPattern(cmd *exec.Cmd, p plan.Plan) string {
	if p.Scratch == plan.ScratchInside {
		return scratch.InsidePattern(p.Policy.Root())
	}
	return scratch.OutsidePattern(scratch.Base(environ.Of(cmd), p.Policy.Root()))
}

// ScratchGrant is the grant of a temp directory outside the checkout.
func ScratchGrant(dir string) core.Grant {
	return core.Grant{Path: dir, Kind: core.KindDirectory, Origin: core.OriginScratch, Reason: "this run's temp directory"}
}

// prepare checks the run, and only then creates what it needs. It rewrites cmd's
// arguments and environment. After an error, nothing is left to clean up.
func prepare(ctx context.Context, cmd *exec.Cmd, s plan.Settings, hooks Hooks) (r *run, err error) {
	r = &run{cmd: cmd, settings: s, hooks: hooks, project: s.Root}
	if !r.contained() {
		if r.project, err = filepath.Abs(cmd.Dir); err != nil {
			return nil, err
		}
		r.notify(s.Unused()...)
		return r, r.checkCommand()
	}
	if err := r.makePlan(); err != nil {
		return nil, err
	}
	r.notify(r.plan.Notices...)
	if err := r.setUp(ctx); err != nil {
		r.abort()
		return nil, err
	}
	return r, nil
}

// setUp carries out the plan.
func (r *run) setUp(ctx context.Context) error {
	original := environ.Of(r.cmd)
	r.settings.Remember(original, r.plan.Policy.Root(), ownerOf(r.cmd))
	// This may be slow and be interrupted, so it comes before there is anything to clean up.
	if err := r.saveCheckpoint(ctx, original); err != nil {
		return err
	}
	if err := r.create(original); err != nil {
		return err
	}
	e := r.scratch.Redirect(original, r.policy, r.settings.Presets...)
	for _, v := range r.plan.Variables {
		e.Set(v.Name, v.Value)
	}
	if runtime.GOOS == "darwin" {
		if err := r.adaptToSeatbelt(&e); err != nil {
			return err
		}
	}
	r.cmd.Env, r.cmd.Args = e.Vars, r.plan.Arguments(r.cmd.Args)
	if r.hooks.Refusal != nil {
		advisor := sync.OnceValue(func() *advice.Advisor { return advice.New(original, r.policy) })
		r.watch = func(refusal core.Refusal) { r.hooks.Refusal(refusal, advisor().Fix(refusal)) }
	}
	return nil
}

func (r *run) contained() bool { return r.settings.Root != "" }

// makePlan plans the run, and again if the user takes a binding's offer.
func (r *run) makePlan() (err error) {
	if r.plan, err = Plan(r.cmd, r.settings); err != nil {
		return err
	}
	if err := r.checkCommand(); err != nil {
		return err
	}
	offer := r.plan.Offer
	if offer == nil || r.hooks.Ask == nil {
		return nil
	}
	var agreed bool
	r.interruptible(func() { agreed = r.hooks.Ask(offer.Question) })
	if !agreed {
		return nil
	}
	args, err := offer.Apply()
	if err != nil {
		return err
	}
	r.cmd.Args = args
	r.plan, err = Plan(r.cmd, r.settings)
	return err
}

func (r *run) checkCommand() error {
	var notFound *exec.Error
	switch {
	case errors.As(r.cmd.Err, &notFound):
		return &core.ExecError{Name: notFound.Name, Err: notFound.Err}
	case r.cmd.Path == "":
		return core.ErrNoCommand
	}
	return cmp.Or(r.cmd.Err, r.settings.Declarations.Check(r.project))
}

// create makes the scratch space and the missing paths, and completes the policy.
func (r *run) create(e environ.Env) (err error) {
	root, owner := r.plan.Policy.Root(), ownerOf(r.cmd)
	var extra []core.Grant
	if r.plan.Scratch == plan.ScratchInside {
		r.scratch, err = scratch.Inside(root, owner)
	} else {
		r.scratch, err = scratch.Outside(scratch.Base(e, root), owner)
	}
	if err != nil {
		return err
	}
	if r.plan.Scratch == plan.ScratchOutside {
		extra = append(extra, ScratchGrant(r.scratch.Dir))
	}
	var notices []string
	r.policy, notices, err = r.plan.Create(owner, extra...)
	r.notify(notices...)
	if err != nil {
		return err
	}
	return r.storePrivateTemp(e, owner)
}

// storePrivateTemp gives a private /tmp a place that outlasts the run.
func (r *run) storePrivateTemp(e environ.Env, owner *fspath.Owner) (err error) {
	restrictions := r.policy.Restrictions()
	if !restrictions.PrivateTemp.On() || !restrictions.Namespaces.On() {
		return nil
	}
	if r.private = scratch.NewPrivateTemp(e, r.policy, owner); r.private == nil {
		return nil
	}
	restrictions.PrivateTempDir = r.private.Dir()
	r.policy, err = r.policy.Restrict(restrictions)
	return err
}

// abort cleans up after a command that never started.
func (r *run) abort() {
	r.removeScratch()
	if r.checkpoint != nil {
		r.checkpoint.Discard()
	}
}

// finish cleans up after the command has ended, and checks its declarations again.
func (r *run) finish() error {
	if r.contained() {
		r.removeScratch()
		r.hooks.hold.release() // the rest may be interrupted
		if err := r.ended(); err != nil {
			r.notify("some refusals may be missing: " + err.Error())
		}
		r.notify(r.plan.Aftermath()...)
		r.finishCheckpoint()
	}
	return r.settings.Declarations.Check(r.project)
}

func (r *run) removeScratch() {
	if r.private != nil {
		r.notify(r.private.Finish()...)
	}
	if r.scratch == nil {
		return
	}
	if err := r.scratch.Remove(); err != nil {
		r.notify(err.Error())
	}
}

func (r *run) notify(notices ...string) {
	if r.hooks.Notice == nil {
		return
	}
	for _, notice := range notices {
		r.hooks.Notice(notice)
	}
}
