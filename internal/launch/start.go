package launch

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/linux"
)

// A Started is a run whose command has started.
type Started struct {
	ID   string // "" if it has no checkpoint
	Save func(message string) (step int, err error)
	Wait func() error // call it exactly once
}

// Start starts cmd as ralphint.Start documents.
func Start(ctx context.Context, cmd *exec.Cmd, p plan.Plan) (*Started, error) {
	r, err := prepare(ctx, cmd, p, nil)
	if err != nil {
		return nil, err
	}
	waitForCommand, err := r.start(ctx)
	if err != nil {
		r.abort()
		return nil, err
	}
	return &Started{ID: r.id(), Save: r.save, Wait: func() error {
		err := waitForCommand()
		var status syscall.WaitStatus
		if cmd.ProcessState != nil {
			status = cmd.ProcessState.Sys().(syscall.WaitStatus)
		}
		if checkErr := r.finish(status, err); checkErr != nil {
			return errors.Join(err, checkErr)
		}
		return err
	}}, nil
}

// start starts the command, and returns what takes the place of cmd.Wait.
func (r *run) start(ctx context.Context) (wait func() error, err error) {
	if mayBeEnded := ctx.Done() != nil || r.plan.Timeout > 0 || r.plan.EndSurvivors; !mayBeEnded {
		_, err := r.startCommand(false)
		return r.cmd.Wait, err
	}
	input, err := takeInput(r.cmd)
	if err != nil {
		return nil, err
	}
	members, err := r.startCommand(true)
	if input.begin(err == nil); err != nil {
		return nil, err
	}
	return r.own(ctx, members, input).wait, nil
}

// startCommand also returns the means to find the command's processes, if they are tracked.
func (r *run) startCommand(tracked bool) (members processTree, err error) {
	if r.contained() && runtime.GOOS == "linux" {
		r.ended = nothingToDeliver
		o := linux.Options{OnRefusal: r.watch, OnStart: r.started}
		if tracked {
			return linux.StartTree(r.policy, r.cmd, o)
		}
		return nil, linux.Start(r.policy, r.cmd, o)
	}
	if r.contained() {
		if r.ended, err = wrapInSeatbelt(r.policy, r.cmd, r.watch); err != nil {
			return nil, err
		}
	}
	switch err := r.cmd.Start(); {
	case err != nil && r.contained():
		return nil, err
	case err != nil:
		return nil, &core.ExecError{Name: r.cmd.Path, Err: err}
	case tracked:
		return follow(r.cmd.Process.Pid), nil
	}
	return nil, nil
}

// nothingToDeliver is run.ended on Linux, which reports each refusal as it happens.
func nothingToDeliver() error { return nil }

// started says what the run lacks although this machine seemed to have it.
func (r *run) started(got core.Support) {
	for _, skip := range got.Skipped {
		if skip.Feature == core.FeaturePrivateTemp && slices.Contains(got.Enforced, core.FeatureNamespaces) {
			r.notify("running without a private /tmp, so /tmp is read-only: " + skip.Cause)
		}
	}
}
