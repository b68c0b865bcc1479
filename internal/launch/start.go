package launch

import (
	"context"
	"errors"
	"os/exec"
	"runtime"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/linux"
)

// Start starts cmd as ralphint.Start documents. Call wait exactly once.
func Start(ctx context.Context, cmd *exec.Cmd, p plan.Plan) (wait func() error, err error) {
	r, err := prepare(ctx, cmd, p, nil)
	if err != nil {
		return nil, err
	}
	waitForCommand, err := r.start(ctx)
	if err != nil {
		r.abort()
		return nil, err
	}
	return func() error {
		err := waitForCommand()
		if checkErr := r.finish(); checkErr != nil {
			return errors.Join(err, checkErr)
		}
		return err
	}, nil
}

// start starts the command, and returns what takes the place of cmd.Wait.
func (r *run) start(ctx context.Context) (wait func() error, err error) {
	mayBeEnded := ctx.Done() != nil || r.plan.Timeout > 0 || r.endsSurvivors()
	if !mayBeEnded {
		return r.cmd.Wait, r.startUntracked()
	}
	streams, err := takeStreams(r.cmd)
	if err != nil {
		return nil, err
	}
	tree, err := r.startTracked()
	if err != nil {
		streams.discard()
		return nil, err
	}
	streams.start()
	return r.own(ctx, tree, streams).wait, nil
}

func (r *run) startUntracked() (err error) {
	if r.contained() {
		r.ended, err = startInside(r.policy, r.cmd, r.watch)
		return err
	}
	if err := r.cmd.Start(); err != nil {
		return &core.ExecError{Name: r.cmd.Path, Err: err}
	}
	return nil
}

// startTracked also returns the means to find the command's processes. Only a
// boundary on Linux marks them; any others are followed from parent to child.
func (r *run) startTracked() (processTree, error) {
	if r.contained() && runtime.GOOS == "linux" {
		r.ended = nothingToDeliver
		return linux.StartTree(r.policy, r.cmd, linux.Options{OnRefusal: r.watch})
	}
	if err := r.startUntracked(); err != nil {
		return nil, err
	}
	return followFamily(r.cmd.Process.Pid), nil
}

// nothingToDeliver is run.ended on Linux, which reports each refusal as it happens.
func nothingToDeliver() error { return nil }

func (r *run) endsSurvivors() bool { return r.plan.EndSurvivors }
