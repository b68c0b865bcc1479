//go:build linux || darwin

package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
	"golang.org/x/sys/unix"
)

// A run is the supervisor's side of a job.
type run struct {
	relay
	job      Job
	boundary Boundary

	isUp     chan struct{} // closed once the front has been told that the command runs
	heard    chan struct{} // from the front, and closed once it has gone
	children chan os.Signal

	members    *tree.Tree // nil if nothing is to be ended, or it cannot be found
	result     Result
	timeoutErr chan error // nil until the deadline

	hasEnded, hasChildren bool
}

// Main is the supervisor's main function. It returns only if this process was not
// started by [Spawn]. boundary may be nil where no job has one.
func Main(argv []string, boundary Boundary) error {
	fd, err := strconv.Atoi(argv[len(argv)-1])
	if _, notSocket := unix.Getsockname(fd); err != nil || notSocket != nil {
		return errors.New("malformed helper arguments: " + flag + " is for the program's own use")
	}
	unix.CloseOnExec(fd)
	becomeSupervisor()
	r := &run{
		relay:    relay{link: newLink(fd), front: os.Getppid(), signals: make(chan os.Signal, queueLength)},
		boundary: boundary, isUp: make(chan struct{}), heard: make(chan struct{}, 1), children: make(chan os.Signal, 1),
	}
	if r.start() {
		r.serve()
	}
	syscall.Exit(0) // os.Exit would run the hooks of a program built for coverage or races
	return nil
}

// start reports whether the command runs.
func (r *run) start() bool {
	caught := make(chan struct{})
	go func() { // while the boundary is being made
		defer close(caught)
		// SIGTTIN and SIGTTOU would stop this process along with the job.
		catch(r.signals, slices.Concat(interrupts, userSignals, others, []os.Signal{unix.SIGTTIN, unix.SIGTTOU}))
		signal.Notify(r.children, unix.SIGCHLD)
	}()
	m, ok := r.link.receive()
	if !ok || m.kind != runJob {
		return false
	}
	r.job, r.inbox = decodeJob(m), make(chan message, queueLength)
	go r.listen()

	outcome := make(chan message)
	onSpareThread(func() {
		outcome <- r.launch(caught)
		select {} // the command dies with this thread
	})
	first := <-outcome
	if first.kind == started {
		// These may have come before the command existed. With no copy of them here,
		// the front's are passed on.
		arrived(r.signals)
	}
	r.link.send(first.kind, first.fields...)
	return first.kind == started
}

// launch binds the calling thread, and starts the command from it. The boundary
// rests on one thing here: nothing is started unless Enter has succeeded on this thread.
func (r *run) launch(caught <-chan struct{}) message {
	var answer []string
	if len(r.job.Boundary) > 0 {
		var ok bool
		answer, ok = r.boundary.Enter(r.job.Boundary, r.report)
		if isTry := r.job.Path == ""; !ok || isTry {
			return message{kind: refused, fields: answer}
		}
	}
	<-caught
	pid, err := startCommand(r.job.Path, r.job.Args, &syscall.ProcAttr{Env: r.job.Env, Files: []uintptr{0, 1, 2}})
	if err != nil {
		errno := unix.EINVAL
		errors.As(err, &errno)
		return message{kind: notExecuted, fields: []string{strconv.Itoa(int(errno))}}
	}
	r.command = pid
	return message{kind: started, fields: append([]string{strconv.Itoa(pid)}, answer...)}
}

// listen hands out the front's messages.
func (r *run) listen() {
	defer close(r.inbox)
	defer close(r.heard)
	for m, ok := r.link.receive(); ok; m, ok = r.link.receive() {
		if m.kind == heard {
			r.heard <- struct{}{}
		} else {
			r.inbox <- m
		}
	}
}

// report returns once the front has dealt with it, or has gone.
func (r *run) report(fields []string) {
	<-r.isUp // the front hears of the start first
	r.link.send(reported, fields...)
	<-r.heard
}

func (r *run) serve() {
	close(r.isUp)
	catchIgnored(r.signals)
	releaseAll()
	if r.job.Timeout > 0 || r.job.EndSurvivors {
		r.members, r.result.EndErr = findMembers(r.command)
	}
	r.followCommand()

	allGone := make(chan struct{})
	go func() {
		defer close(allGone)
		for more := r.hasChildren; more; {
			_, err := syscall.Wait4(-1, nil, anyChild, nil)
			more = !errors.Is(err, syscall.ECHILD)
		}
	}()
	last := end{stays: r.endTheRest(allGone)}
	if len(r.job.Boundary) > 0 {
		last.err = r.boundary.Finish()
	}
	if last.stays {
		// Nothing that waits for the front, or signals its job, is meant for this process.
		_, _ = unix.Setsid()
		_ = unix.Chdir("/")
	}
	last.Result = r.result
	r.link.send(ended, encodeEnd(last)...)
	r.seeFrontOff()
	if <-allGone; last.stays && len(r.job.Boundary) > 0 {
		_ = r.boundary.Finish() // nobody is left to tell
	}
}

// followCommand returns once the command has ended. Only this goroutine reaps until
// then, so the command's pid stays its own.
func (r *run) followCommand() {
	var deadline <-chan time.Time
	if r.job.Timeout > 0 {
		deadline = time.After(r.job.Timeout)
	}
	for !r.hasEnded {
		select {
		case <-r.children:
			r.reap()
		case sig := <-r.signals:
			r.noteCopies(sig)
		case m, ok := <-r.inbox:
			r.handle(m)
			if !ok { // the front stands for the command, so they die together
				r.inbox, r.unanswered = nil, 0
				_ = unix.Kill(r.command, unix.SIGKILL)
			}
		case <-r.timeToWake():
			r.wakeFront()
		case <-deadline:
			r.timeOut()
		case err := <-r.timeoutErr:
			r.result.EndErr, r.timeoutErr = err, nil
			_ = unix.Kill(r.command, unix.SIGKILL) // in case it could not be found
		}
	}
}

// reap collects every child that has changed state.
func (r *run) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED|syscall.WCONTINUED|anyChild, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || pid == 0:
			r.hasChildren = err == nil
			return
		case pid != r.command || r.hasEnded: // an orphan, which may have the command's old pid
		case status.Exited() || status.Signaled():
			r.result.Status, r.hasEnded, r.isStopped = status, true, false
		default:
			// After the deadline it was stopped only in order to be ended.
			sig, isStop := stopSignal(status)
			r.commandChanged(isStop && !r.result.TimedOut, sig)
		}
	}
}

// timeOut begins to end every process of the run.
func (r *run) timeOut() {
	done := make(chan error, 1)
	r.result.TimedOut, r.timeoutErr = true, done
	if r.members == nil {
		done <- r.result.EndErr
		return
	}
	go func() {
		_, err := r.members.End(r.job.Grace)
		done <- err
	}()
}

// endTheRest ends what the command has left, if the job asks for that. It reports
// whether this process still has children.
func (r *run) endTheRest(allGone <-chan struct{}) (stays bool) {
	grace, spare := r.job.Grace, r.job.Spare
	if r.timeoutErr != nil {
		r.result.EndErr = <-r.timeoutErr
	}
	if r.result.TimedOut {
		grace, spare = 0, nil // the grace has passed
	}
	if adoptsOrphans && !r.hasChildren {
		r.result.EndErr = nil
		return false
	}
	if !r.result.TimedOut && !r.job.EndSurvivors {
		r.result.EndErr = nil
		return r.hasChildren
	}
	// Having no child left proves that no process was missed.
	const attempts, patience = 100, 100 * time.Millisecond
	for attempt := 0; attempt < attempts && r.result.EndErr == nil; attempt++ {
		members, hasSpared, err := r.members.EndBut(spare, grace)
		r.result.Survivors, r.result.EndErr = append(r.result.Survivors, members...), err
		if hasSpared {
			return true
		}
		select {
		case <-allGone:
			return false
		case <-time.After(patience):
		}
	}
	if r.result.EndErr == nil {
		r.result.EndErr = errors.New("the supervisor still has children that the system does not show")
	}
	return true
}
