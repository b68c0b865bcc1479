package linux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/keeper"
	"github.com/contain/contain/linux/internal/seccomp"
)

// Supervise runs cmd inside p with this process standing in for it, and returns
// as soon as cmd has ended. Clean up, and then call [Exit].
//
// Only cmd's Path, Args and Env count. The command gets this process's directory
// and descriptors, and this process soon gives up all of them but standard error,
// and standard input and output where they are a terminal or a file.
// Signals reach the command once, and this process stops when the command does.
// A detached process serves whatever the command leaves running, so main must
// begin with [MaybeRunHelper]. Call Supervise once in a process.
//
// Signals stay held after the run, so that the clean-up can finish; see
// [HoldSignals]. With OnRefusal set, package os/signal still sees SIGHUP, SIGINT
// and SIGTERM, so that the program can report on a hung command.
//
// On architectures other than amd64 and arm64 it returns [errors.ErrUnsupported].
func Supervise(p core.Policy, cmd *exec.Cmd, o Options) (syscall.WaitStatus, error) {
	if !seccomp.Supported() {
		return 0, errors.ErrUnsupported
	}
	if !hooked.Load() {
		return 0, notHookedError()
	}
	b, err := newBoundary(p, o, syscall.Stdout, syscall.Stderr)
	if err != nil {
		return 0, err
	}
	if err := commandError(cmd); err != nil {
		b.close()
		return 0, err
	}
	args := cmd.Args
	if len(args) == 0 {
		args = []string{cmd.Path}
	}
	job := keeper.Job{Path: cmd.Path, Args: args, Env: cmd.Environ()}
	if o.OnStart != nil {
		job.Started = func(int) { o.OnStart(b.support(true)) }
	}
	HoldSignals() // the caller releases them, or exits
	return b.runJob(job, o)
}

// HoldSignals makes signals wait for the command that [Supervise] is about to
// run, instead of ending this process or going to package os/signal. Call it
// before making anything that has to be cleaned up, and before signal.Notify.
// Supervise calls it too; all calls share one hold.
//
// Call release after the clean-up, if the program has more to do and should be
// open to interruption. A SIGHUP, SIGINT or SIGTERM that no command has had takes
// effect then, though after a run one that comes during release itself can be
// missed. Neither function is safe for concurrent use.
func HoldSignals() (release func()) {
	if seccomp.Supported() {
		_ = keeper.HoldSignals() // keeper.Run tries again, and reports a failure
	}
	return keeper.ReleaseSignals
}

// Exit ends this process as the command ended: with its code, or by its signal.
func Exit(status syscall.WaitStatus) { keeper.Exit(status) }

// runJob adds the boundary and o to job, runs it, and closes b.
func (b *boundary) runJob(job keeper.Job, o Options) (syscall.WaitStatus, error) {
	defer b.close()
	guardArgs, guardFDs := b.guard.Handover()
	job.Restriction, job.Guard = &b.Restriction, &b.guard
	job.ServerArgs = append([]string{"contain-guard", Sentinel, serveFlag}, guardArgs...)
	job.ServerFDs = guardFDs
	job.WakerArgs = []string{"contain-waker", Sentinel, serveFlag, wakerRole}
	job.ShareInterrupts = o.OnRefusal != nil
	job.Timeout, job.Grace, job.EndSurvivors = o.Timeout, o.Grace, o.OnSurvivors != nil

	result, err := keeper.Run(job)
	var failure confine.Failure
	if errors.As(err, &failure) {
		if failure.Step == confine.Exec {
			return 0, execError(job.Path, failure.Errno)
		}
		return 0, b.explain(failure)
	}
	if result.EndErr != nil {
		err = fmt.Errorf("%w: %w", ErrNotEnded, result.EndErr)
	}
	if result.TimedOut {
		return result.Status, errors.Join(timeoutError(o.Timeout), err)
	}
	if len(result.Survivors) > 0 {
		o.OnSurvivors(processes(result.Survivors))
	}
	return result.Status, err
}

// A timeoutError is the time limit that a command has passed.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("the command timed out after %v", time.Duration(e))
}

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// These pass between two runs of one binary, and are no part of the API.
const (
	serveFlag = "--serve-survivors"
	wakerRole = "waker" // after serveFlag: serve a stopped wrapper instead
)

// serveSurvivors guards what a command left running, and reaps it, until all of
// it has ended. It returns only if its arguments are malformed.
func serveSurvivors(args []string) error {
	malformed := fmt.Errorf("malformed helper arguments: %s is for the helper's own use", serveFlag)
	if len(args) > 0 && args[0] == wakerRole {
		_ = keeper.RunWaker(args[1:])
		return malformed
	}
	g, err := guard.FromHandover(args)
	if err != nil {
		return malformed
	}
	if g.Traps.NeedsListener() {
		go g.Serve(seccomp.Listener(syscall.Stdin))
	}
	for {
		_, err := syscall.Wait4(-1, nil, syscall.WALL, nil)
		if errors.Is(err, syscall.ECHILD) {
			os.Exit(0)
		}
	}
}
