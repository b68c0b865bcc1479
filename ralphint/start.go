package ralphint

import (
	"context"
	"errors"
	"os/exec"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/platform"
)

// A Process is a command that [Start] has started.
type Process struct {
	wait func() error
}

// Start takes the place of cmd.Start, and [Process.Wait] that of cmd.Wait. The
// rest of cmd (pipes, a terminal, Dir, SysProcAttr) works as usual. Start sets
// cmd.Env, and needs no hook in main.
//
// After an error, the command has not run. A [core.ExecError] means that it
// could not be executed; any other error, that the run was refused or the
// boundary could not be set up.
//
// When ctx ends, the command is killed, with its process group if it leads one.
func Start(ctx context.Context, cmd *exec.Cmd, o Options) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	l, err := prepare(cmd, o)
	if err != nil {
		return nil, err
	}
	if err := l.start(); err != nil {
		return nil, l.abort(err)
	}
	stop := context.AfterFunc(ctx, func() { platform.Kill(cmd) })
	return &Process{wait: sync.OnceValue(func() error {
		err := cmd.Wait()
		if !stop() && err != nil {
			err = errors.Join(context.Cause(ctx), err)
		}
		if checkErr := l.finish(); checkErr != nil {
			return errors.Join(err, checkErr)
		}
		return err
	})}, nil
}

// Wait waits for the command, removes its scratch directory and checks its
// declarations again. The provider's own failure is an [exec.ExitError]. If
// the context ended the command, the error also matches the context's cause.
func (p *Process) Wait() error { return p.wait() }

func (l *launch) start() (err error) {
	if l.contained() {
		l.ended, err = platform.Start(l.policy, l.cmd, l.watch)
		return err
	}
	if err := l.cmd.Start(); err != nil {
		return &core.ExecError{Name: l.cmd.Path, Err: err}
	}
	return nil
}
