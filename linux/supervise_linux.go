package linux

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/layer"
	"github.com/contain/contain/linux/internal/wire"
	"github.com/contain/contain/linux/supervisor"
	"github.com/contain/contain/linux/tree"
)

// Supervise runs cmd inside p with this process standing in for it, and returns
// as soon as cmd has ended. Clean up, and then call [Exit].
//
// Only cmd's Path, Args and Env count. The command gets this process's directory
// and descriptors, and this process then gives up all of them but standard error,
// and standard input and output where they are a terminal or a file.
// Signals reach the command once, and this process stops when the command does.
// The command's parent is this program started again, so main must begin with
// [MaybeRunHelper]. Call Supervise once in a process.
//
// SIGHUP, SIGINT, SIGQUIT and SIGTERM stay caught after the run, so that the
// clean-up can finish.
func Supervise(p core.Policy, cmd *exec.Cmd, o Options) (syscall.WaitStatus, error) {
	if !hooked.Load() {
		return 0, notHookedError()
	}
	if err := commandError(cmd); err != nil {
		return 0, err
	}
	job := supervisor.Job{Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ()}
	if len(job.Args) == 0 {
		job.Args = []string{cmd.Path}
	}
	return supervise(p, job, o, func(started wire.Started) {
		if o.OnStart != nil {
			o.OnStart(started.Support)
		}
	})
}

// Exit ends this process as the command ended: with its code, or by its signal.
func Exit(status syscall.WaitStatus) { supervisor.Exit(status) }

// supervise adds p and o to job, and runs it. onStart may be nil.
func supervise(p core.Policy, job supervisor.Job, o Options, onStart func(wire.Started)) (syscall.WaitStatus, error) {
	if _, err := checkPolicy(p); err != nil {
		return 0, err
	}
	job.Timeout, job.Grace, job.EndSurvivors, job.Spare = o.Timeout, o.Grace, o.OnSurvivors != nil, o.Spare
	job.OnReport = func(report []string) {
		if news, _ := wire.DecodeNews(report[0]); news.Refusal != nil {
			o.OnRefusal(*news.Refusal)
		}
	}
	var result supervisor.Result
	var err error
	var refusal supervisor.RefusedError
	run := func(s *supervisor.Supervisor, description []string) (noLayer error) {
		job.Boundary, refusal = description, nil
		if onStart != nil {
			job.OnStart = func(answer []string) {
				support, _ := decodeAnswer(answer)
				id, _ := tree.Identify(s.PID)
				onStart(wire.Started{Support: support, Supervisor: id})
			}
		}
		result, err = s.Run(job)
		errors.As(err, &refusal)
		return layerFailure(refusal)
	}

	supervisor.HoldSignals()
	self, noLayer := layerHelper(p, "")
	if noLayer == nil {
		noLayer = withLayerBuilder(p, self, o.OnRefusal != nil, run)
	}
	if noLayer != nil {
		s, spawnErr := supervisor.Spawn("", nil)
		if spawnErr != nil {
			// Not wrapped, or it would pass for the command's own failure.
			return 0, fmt.Errorf("cannot start the supervisor process: %s", spawnErr.Error())
		}
		_ = run(s, describeBoundary(p, o.OnRefusal != nil, "", noLayer.Error()))
	}

	var notExecuted supervisor.ExecError
	switch {
	case refusal != nil:
		_, err = decodeAnswer(refusal)
	case errors.As(err, &notExecuted):
		err = execError(job.Path, notExecuted.Errno)
	case result.EndErr != nil:
		err = errors.Join(err, fmt.Errorf("%w: %w", ErrNotEnded, result.EndErr))
	}
	if result.TimedOut {
		return result.Status, errors.Join(timeoutError(o.Timeout), err)
	}
	if len(result.Survivors) > 0 {
		o.OnSurvivors(processes(result.Survivors))
	}
	return result.Status, err
}

// withLayerBuilder starts program as a supervisor that can build the layer, and gives
// it to use with the description of p. It returns why there is no layer, as use does.
func withLayerBuilder(p core.Policy, program string, watch bool, use func(*supervisor.Supervisor, []string) error) error {
	var s *supervisor.Supervisor
	err := layer.StartBuilder(func(attr *syscall.SysProcAttr) (err error) {
		s, err = supervisor.Spawn(program, attr)
		return err
	})
	if err != nil {
		return err
	}
	plan, err := layer.Plan(p, mustCoverSockets(p.Restrictions())) // while the supervisor is starting
	if err != nil {
		s.Dismiss()
		return err
	}
	return use(s, describeBoundary(p, watch, plan, ""))
}

// A timeoutError is the time limit that a command has passed.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("the command timed out after %v", time.Duration(e))
}

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }
