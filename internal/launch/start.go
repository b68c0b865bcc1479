package launch

import (
	"context"
	"errors"
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
)

// Start starts cmd as ralphint.Start documents. Call wait exactly once.
func Start(ctx context.Context, cmd *exec.Cmd, s plan.Settings, hooks Hooks) (wait func() error, err error) {
	r, err := prepare(cmd, s, hooks)
	if err != nil {
		return nil, err
	}
	if err := r.start(); err != nil {
		r.abort()
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { kill(cmd) })
	return func() error {
		err := cmd.Wait()
		if killed := !stop(); killed && err != nil {
			err = errors.Join(context.Cause(ctx), err)
		}
		if checkErr := r.finish(); checkErr != nil {
			return errors.Join(err, checkErr)
		}
		return err
	}, nil
}

func (r *run) start() (err error) {
	if r.contained() {
		r.ended, err = startInside(r.policy, r.cmd, r.watch)
		return err
	}
	if err := r.cmd.Start(); err != nil {
		return &core.ExecError{Name: r.cmd.Path, Err: err}
	}
	return nil
}
