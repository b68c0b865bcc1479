package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/linux"
	"github.com/contain/contain/linux/supervisor"
)

// Supervise runs cmd in this process's stead, as ralphint.Supervise documents.
// This process stays free and unconfined beside the command, but is stopped while that is.
func Supervise(cmd *exec.Cmd, p plan.Plan) (status syscall.WaitStatus, err error) {
	hasWorkAfterwards := p.EndSurvivors || p.Checkpoint.On() || p.Events != nil
	if !p.Contained() && p.Timeout <= 0 && !hasWorkAfterwards {
		if _, err := prepare(context.Background(), cmd, p, nil); err != nil {
			return status, err
		}
		return status, replace(cmd)
	}
	supervisor.HoldUserSignals()
	h := new(hold)
	defer h.release()
	r, err := prepare(context.Background(), cmd, p, h)
	if err != nil {
		return status, err
	}
	h.share()
	status, hasRun, err := r.supervise()
	if !hasRun {
		r.abort()
		return status, err
	}
	if checkErr := r.finish(status, err); checkErr != nil {
		return status, errors.Join(err, checkErr)
	}
	return status, err
}

// Exit ends this process with the same code, or by the same signal.
func Exit(status syscall.WaitStatus) { supervisor.Exit(status) }

// supervise returns once the command has ended. If it has run, it may have changed
// files, whatever the error.
func (r *run) supervise() (status syscall.WaitStatus, hasRun bool, err error) {
	switch {
	case runtime.GOOS != "linux" && runtime.GOOS != "darwin":
		return r.runAsChild()
	case runtime.GOOS != "linux" || !r.contained():
		return r.superviseCommandLine()
	}
	r.ended = nothingToDeliver
	o := linux.Options{OnRefusal: r.watch, Timeout: r.plan.Timeout, Grace: r.grace()}
	o.OnStart = func(got core.Support) {
		hasRun = true
		r.started(got)
	}
	if r.plan.EndSurvivors {
		o.OnSurvivors, o.Spare = r.reportSurvivors, catalog.ClipboardOwners
	}
	status, err = linux.Supervise(r.policy, r.cmd, o)
	if !errors.Is(err, linux.ErrNotEnded) {
		return status, hasRun, err
	}
	// This is a warning: the command's own result stands.
	r.notify(strings.ReplaceAll(err.Error(), "\n", "; "))
	if errors.Is(err, context.DeadlineExceeded) {
		return status, hasRun, timeoutError(r.plan.Timeout)
	}
	return status, hasRun, nil
}

// superviseCommandLine serves a command that is not contained, and macOS, where the
// boundary is a part of the command line.
func (r *run) superviseCommandLine() (status syscall.WaitStatus, hasRun bool, err error) {
	if r.contained() {
		if r.ended, err = wrapInSeatbelt(r.policy, r.cmd, r.watch); err != nil {
			return status, false, err
		}
	}
	s, err := supervisor.Spawn("", nil)
	if err != nil {
		// Not wrapped, or it would pass for the command's own failure.
		return status, false, fmt.Errorf("cannot start the supervisor process: %s", err.Error())
	}
	result, err := s.Run(supervisor.Job{
		Path: r.cmd.Path, Args: r.cmd.Args, Env: r.cmd.Environ(),
		Timeout: r.plan.Timeout, Grace: r.grace(), EndSurvivors: r.plan.EndSurvivors,
		OnStart: func([]string) { hasRun = true },
	})
	if notExecuted := (supervisor.ExecError{}); errors.As(err, &notExecuted) {
		err = &core.ExecError{Name: r.cmd.Path, Err: notExecuted.Errno}
	}
	if result.EndErr != nil {
		r.notify(fmt.Sprintf("%v: %v", linux.ErrNotEnded, result.EndErr))
	}
	if result.TimedOut {
		return result.Status, hasRun, timeoutError(r.plan.Timeout)
	}
	r.reportSurvivors(processes(result.Survivors))
	return result.Status, hasRun, err
}

// runAsChild keeps the deadline on a system that has no supervisor.
func (r *run) runAsChild() (status syscall.WaitStatus, hasRun bool, err error) {
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	wait, err := r.start(context.Background())
	if err != nil {
		return status, false, err
	}
	if err = wait(); r.cmd.ProcessState == nil {
		return status, true, err
	}
	status = r.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if errors.Is(err, context.DeadlineExceeded) {
		return status, true, timeoutError(r.plan.Timeout)
	}
	return status, true, nil
}
