package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/linux"
	"github.com/contain/contain/linux/tree"
)

// defaultGrace is the time from SIGTERM to SIGKILL, unless the user sets it.
const defaultGrace = 5 * time.Second

func (r *run) grace() time.Duration { return cmp.Or(r.plan.Grace, defaultGrace) }

// A processTree is a command and all that it has spawned; see [linux.Tree].
type processTree interface {
	End(grace time.Duration) ([]linux.Process, error)
	Close()
}

// A followed is the processTree of a command that no boundary marks.
type followed struct {
	members *tree.Tree
	err     error // why there are none
}

func follow(commandPID int) followed {
	members, err := tree.Follow(commandPID)
	return followed{members: members, err: err}
}

func (f followed) End(grace time.Duration) ([]linux.Process, error) {
	var ended []tree.Member
	if f.err == nil {
		ended, f.err = f.members.End(grace)
	}
	if f.err != nil {
		return processes(ended), fmt.Errorf("%w: %w", linux.ErrNotEnded, f.err)
	}
	return processes(ended), nil
}

func (f followed) Close() {
	if f.members != nil {
		f.members.Close()
	}
}

func processes(members []tree.Member) (list []linux.Process) {
	for _, member := range members {
		list = append(list, linux.Process{PID: member.PID, Name: member.Name})
	}
	return list
}

// An owner ends a started command's processes when their time has come, whether
// or not the caller has begun to wait.
type owner struct {
	*run
	tree  processTree
	input *input

	mayReap    chan struct{} // closed once awaitExit no longer needs the command's pid
	exited     chan struct{} // closed once the command has exited
	markExited func()
	ending     chan struct{} // closed once the run is being cut short
	finished   chan struct{} // closed once its output has ended too
	done       chan struct{} // closed once nothing more will be ended

	// These may be read once done is closed.
	cause     error // why the run was cut short, if it was
	wasActive bool  // whether the command was still running then
	survivors []linux.Process
	endErr    error
}

func (r *run) own(ctx context.Context, tree processTree, input *input) *owner {
	o := &owner{
		run: r, tree: tree, input: input,
		mayReap: make(chan struct{}), exited: make(chan struct{}), ending: make(chan struct{}), finished: make(chan struct{}), done: make(chan struct{}),
	}
	o.markExited = sync.OnceFunc(func() { close(o.exited) })
	pid := r.cmd.Process.Pid
	go func() {
		defer close(o.mayReap)
		// cmd.Wait would tell too, but it closes the pipes that the caller may still be reading.
		if err := awaitExit(pid); err == nil {
			o.markExited()
		}
	}()
	go o.endWhenDue(ctx)
	return o
}

func (o *owner) endWhenDue(ctx context.Context) {
	defer close(o.done)
	defer o.tree.Close()
	if timeout := o.plan.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
		defer cancel()
	}
	overByItself := o.finished
	if o.plan.EndSurvivors {
		overByItself = o.exited
	}
	select {
	case <-ctx.Done():
	case <-overByItself:
	}
	// Both may have happened: exec.CommandContext kills the command for the same context.
	switch {
	case ctx.Err() != nil:
		close(o.ending)
		o.cause, o.wasActive = context.Cause(ctx), !isClosed(o.exited)
		_, o.endErr = o.tree.End(o.grace())
		if o.endErr != nil && !isClosed(o.exited) {
			kill(o.cmd) // the command itself needs no search
		}
	case o.plan.EndSurvivors:
		o.survivors, o.endErr = o.tree.End(o.grace())
	}
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// lastCall is how long output may still take once the run's processes have been ended.
const lastCall = time.Second

// reap is cmd.Wait, which lasts until everybody has closed the command's output. A
// process outside the run may hold that, so once the run has been ended it gives up.
func (o *owner) reap() error {
	<-o.mayReap
	if isBeingEnded := isClosed(o.ending) || o.plan.EndSurvivors; isBeingEnded && isClosed(o.exited) {
		<-o.done
		if o.cmd.Cancel == nil { // otherwise os/exec may be reading the field
			o.cmd.WaitDelay = cmp.Or(o.cmd.WaitDelay, lastCall)
		}
	}
	result := make(chan error, 1)
	go func() { result <- o.cmd.Wait() }()
	select {
	case err := <-result:
		return err
	case <-o.done:
	}
	if !isClosed(o.exited) {
		return <-result
	}
	select {
	case err := <-result:
		return err
	case <-time.After(2 * lastCall):
		return exec.ErrWaitDelay
	}
}

// wait takes the place of cmd.Wait. If the run is being ended, it also waits until that is done.
func (o *owner) wait() error {
	err := cmp.Or(o.reap(), o.input.failure())
	o.markExited()
	close(o.finished)
	<-o.done

	o.reportSurvivors(o.survivors)
	if o.endErr != nil {
		o.notify(o.endErr.Error())
	}
	// A command that exits 0 on SIGTERM has not finished its work.
	if o.cause != nil && (err != nil || o.wasActive) {
		return errors.Join(o.cause, err)
	}
	return err
}

// reportSurvivors says what was ended after the command had exited.
func (r *run) reportSurvivors(ended []linux.Process) {
	if len(ended) == 0 {
		return
	}
	const maxNamed = 5
	var names []string
	for _, p := range ended[:min(len(ended), maxNamed)] {
		names = append(names, fmt.Sprintf("%s (pid %d)", term.Quote(p.Name), p.PID))
	}
	if len(ended) > maxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(ended)-maxNamed))
	}
	r.notify("ended what the command left running: " + strings.Join(names, ", "))
}

// A timeoutError is the time limit that a command has passed.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("the command timed out after %v", time.Duration(e))
}

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }
