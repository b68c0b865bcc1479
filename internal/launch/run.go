// Package launch takes a command through a run: it prepares what the plan calls
// for, starts the command, and cleans up after it.
package launch

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/busproxy"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/steps"
)

// A run is the state that [Start] and [Supervise] share: all but the waiting.
type run struct {
	cmd  *exec.Cmd
	plan plan.Plan
	hold *hold // set by Supervise

	// Unset for a run with no checkpoint:
	checkpoint *checkpoint.Run
	steps      *steps.Recorder

	// Unset for an unconfined run:
	policy   core.Policy // the plan's, with what the run has created
	scratch  *scratch.Space
	private  *scratch.Space     // nil if the run has none, or keeps it in memory
	bus      *busproxy.Proxy    // nil if the run has none
	watch    func(core.Refusal) // nil if nobody wants to know
	refusals advice.Tally
	ended    func() error // delivers the refusals that watch has not had yet
}

// Plan checks a run of cmd, and changes nothing. Every door to a run begins here.
func Plan(cmd *exec.Cmd, o config.Options) (plan.Plan, error) {
	p, err := plan.New(cmd, o)
	if err == nil && p.Contained() {
		err = checkStore(&p)
	}
	return p, err
}

// prepare admits the run, and only then creates what it needs. It rewrites cmd's
// arguments and environment. After an error, nothing is left to clean up.
func prepare(ctx context.Context, cmd *exec.Cmd, p plan.Plan, h *hold) (*run, error) {
	r := &run{cmd: cmd, plan: p, hold: h}
	if err := r.admit(); err != nil {
		return nil, err
	}
	for _, notice := range r.plan.Notices {
		if r.plan.OnNotice != nil && plan.IsNews(r.plan, notice, ownerOf(cmd)) {
			r.notify(notice)
		}
	}
	if err := r.setUp(ctx); err != nil {
		r.abort()
		return nil, err
	}
	return r, nil
}

// setUp carries out the plan.
func (r *run) setUp(ctx context.Context) error {
	// These may be slow and be interrupted, so they come before there is anything to clean up.
	if r.contained() {
		if err := r.detachHardLinks(ctx); err != nil {
			return err
		}
	}
	if err := r.saveCheckpoint(ctx); err != nil {
		return err
	}
	r.hold.begin()
	if !r.contained() {
		return r.setUpUnconfined()
	}
	plan.Remember(r.plan, ownerOf(r.cmd))
	if err := r.forgetStoppedServers(); err != nil {
		return err
	}
	if err := r.create(r.plan.Env); err != nil {
		return err
	}
	var presets []string
	for _, name := range r.plan.Presets {
		presets = append(presets, string(name))
	}
	e := r.scratch.Redirect(scratch.Run{Env: r.plan.Env, Policy: r.policy, Presets: presets, HasNamespaces: r.hasNamespaces})
	e = r.plan.WithAdditions(e)
	e.Set(plan.BoundaryVariable, plan.DescribeBoundary(r.plan))
	if err := cmp.Or(r.standInForServers(&e), r.startSteps(&e), r.hideCopies(&e)); err != nil {
		return err
	}
	if runtime.GOOS == "darwin" {
		if err := r.adaptToSeatbelt(&e); err != nil {
			return err
		}
	}
	r.cmd.Path = r.scratch.Shimmed(r.cmd.Path)
	r.cmd.Env, r.cmd.Args = e.Vars, r.plan.Args
	r.watchRefusals()
	return nil
}

// setUpUnconfined leaves the command as it is, unless it has a checkpoint.
func (r *run) setUpUnconfined() error {
	if r.checkpoint == nil {
		return nil
	}
	e := r.plan.Env
	err := r.startSteps(&e)
	r.cmd.Env, r.cmd.Args = e.Vars, r.plan.Args
	return err
}

func (r *run) hasNamespaces() bool {
	support, _ := plan.Backend().Probe(r.policy) // the launch reports an error
	return slices.Contains(support.Enforced, core.FeatureNamespaces)
}

func (r *run) contained() bool { return r.plan.Contained() }

// admit checks that the run may start. If the user takes a binding's offer, the
// command line is another, and so is its plan.
func (r *run) admit() (err error) {
	if err := cmp.Or(r.plan.Admit(plan.Unsupported()), r.checkCommand()); err != nil {
		return err
	}
	offer := r.plan.Offer
	if offer == nil || r.plan.Ask == nil || !plan.IsNews(r.plan, offer.Question, ownerOf(r.cmd)) {
		return nil
	}
	if !r.plan.Ask(offer.Question) {
		return nil
	}
	if r.cmd.Args, err = offer.Apply(); err != nil {
		return err
	}
	if r.plan, err = Plan(r.cmd, r.plan.Asked); err != nil {
		return err
	}
	return r.plan.Admit(nil)
}

func (r *run) checkCommand() error {
	var notFound *exec.Error
	switch {
	case errors.As(r.cmd.Err, &notFound):
		return &core.ExecError{Name: notFound.Name, Err: notFound.Err}
	case r.cmd.Path == "":
		return core.ErrNoCommand
	}
	return cmp.Or(r.cmd.Err, r.checkDeclarations())
}

func (r *run) checkDeclarations() error {
	return r.plan.Declarations.Check(cmp.Or(r.plan.ContainmentRoot, r.plan.Env.Abs(".")))
}

// create makes the scratch space and the missing paths, and completes the policy.
func (r *run) create(e environ.Env) (err error) {
	root, owner := r.plan.Policy.Root(), ownerOf(r.cmd)
	var extra []core.Grant
	if r.plan.Scratch == config.ScratchInside {
		r.scratch, err = scratch.Inside(root, owner)
	} else {
		r.scratch, err = scratch.Outside(scratch.Base(e, root), owner)
	}
	if err != nil {
		return err
	}
	if r.plan.Scratch == config.ScratchOutside {
		extra = append(extra, plan.ScratchGrant(r.scratch.Dir))
	}
	var notices []string
	r.policy, notices, err = plan.Create(r.plan, owner, extra...)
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
	if r.private = scratch.Private(e, r.policy, owner); r.private == nil {
		return nil
	}
	restrictions.PrivateTempDir = r.private.Parent()
	r.policy, err = r.policy.Restrict(restrictions)
	return err
}

// abort cleans up after a command that never started.
func (r *run) abort() {
	r.bus.Stop()
	r.notify(scratch.Finish(r.scratch, r.private)...)
	if r.checkpoint != nil {
		_ = r.steps.Stop() // there is no step to miss
		r.checkpoint.Discard()
	}
}

// finish cleans up after the command has ended, and checks its declarations again.
// It takes the error that the wait for the command gave.
func (r *run) finish(status syscall.WaitStatus, waitErr error) error {
	if err := r.steps.Stop(); err != nil {
		r.notify(err.Error())
	}
	r.bus.Stop()
	if r.hasSurvivors() {
		r.notify(scratch.Leave(r.scratch, r.private)...)
	} else {
		r.notify(scratch.Finish(r.scratch, r.private)...)
	}
	r.hold.release() // the rest may be interrupted
	if r.contained() {
		if err := r.ended(); err != nil {
			r.notify("some refusals may be missing: " + err.Error())
		}
		r.notify(plan.Aftermath(r.plan)...)
	}
	r.finishCheckpoint()
	r.recordRefusals()
	r.recordEnd(status, waitErr)
	return r.checkDeclarations()
}

// hasSurvivors reports whether a process has outlived the command. On Linux a supervisor
// stays for as long as one does, and under [Supervise] it is this process's child.
func (r *run) hasSurvivors() bool {
	if isSupervised := r.hold != nil; isSupervised && runtime.GOOS == "linux" {
		return hasChildren()
	}
	return r.scratch.IsInUse()
}

func (r *run) notify(notices ...string) {
	if r.plan.OnNotice == nil {
		return
	}
	for _, notice := range notices {
		r.plan.OnNotice(notice)
	}
}
