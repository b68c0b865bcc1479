package ralphint

import (
	"context"
	"os/exec"
	"sync"

	"github.com/contain/contain/internal/launch"
)

// A Process is a command that [Start] has started.
type Process struct {
	started *launch.Started
	wait    func() error
}

// Start takes the place of cmd.Start, and [Process.Wait] that of cmd.Wait. The
// rest of cmd (pipes, a terminal, Dir, SysProcAttr) works as usual. Start sets
// cmd.Env, and adds to cmd.Args what a provider needs to stay inside the
// boundary.
//
// Where namespaces work, cmd.Process is this program started again, which stands in
// for the command: it passes on signals, and exits as the command does.
//
// After an error, the command has not run. A [core.ExecError] means that it
// could not be executed; any other error, that the run was refused or the
// boundary could not be set up.
//
// When ctx ends or Options.Timeout passes, the command and all that it has
// spawned get SIGTERM, and SIGKILL after Options.Grace. Wait then returns, whoever
// holds the command's pipes. On macOS, and for a command that is not contained,
// a process that has lost its parent can be missed.
func Start(ctx context.Context, cmd *exec.Cmd, o Options) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p, err := launch.Plan(cmd, o)
	if err != nil {
		return nil, err
	}
	started, err := launch.Start(ctx, cmd, p)
	if err != nil {
		return nil, launch.Failed(p.Options, err)
	}
	return &Process{started: started, wait: sync.OnceValue(started.Wait)}, nil
}

// Wait waits for the command, removes its scratch directory and checks its
// declarations again. The provider's own failure is an [exec.ExitError]. If
// the context ended the command, the error matches the context's cause, even if
// the command then exited 0. After a timeout it matches [context.DeadlineExceeded].
func (p *Process) Wait() error { return p.wait() }

// RunID returns the id that [Changes] and [Undo] take, or "" if the run has no checkpoint.
func (p *Process) RunID() string { return p.started.ID }

// Save ends a step of a run with a checkpoint, as `contain save -m` does. It returns
// the step's number, or 0 if nothing has changed since the last.
func (p *Process) Save(message string) (step int, err error) { return p.started.Save(message) }
