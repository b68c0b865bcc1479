//go:build linux || darwin

package supervisor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
	"golang.org/x/sys/unix"
)

// A Supervisor is the front's handle on one that is waiting for its job. Call one
// of Run, Try and Dismiss.
type Supervisor struct {
	PID  int
	link *link
}

// Spawn starts program as a supervisor. If that is empty, it is this program.
// attr may be nil.
func Spawn(program string, attr *syscall.SysProcAttr) (s *Supervisor, err error) {
	if program == "" {
		if !hooked.Load() {
			return nil, errors.New("main does not begin with MaybeRunHelper")
		}
		if program, err = ownProgram(); err != nil {
			return nil, err
		}
	}
	ends, err := socketPair()
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(ends[1])
	argv := []string{processName, flag, strconv.Itoa(ends[1])}
	// It may linger after the run, and must not pass for a user of the command's temp directory.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TMPDIR=") })
	pid, err := spawnUnstoppable(program, argv, &syscall.ProcAttr{Env: env, Files: inheritedWith(ends[1]), Sys: attr})
	if err != nil {
		_ = unix.Close(ends[0])
		return nil, err
	}
	return &Supervisor{PID: pid, link: newLink(ends[0])}, nil
}

// Dismiss lets the supervisor go, and returns how it ended.
func (s *Supervisor) Dismiss() (status syscall.WaitStatus) {
	_ = s.link.socket.Close()
	for {
		if _, err := syscall.Wait4(s.PID, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status
		}
	}
}

// Try has the supervisor enter a boundary and start nothing. It returns the answer.
func (s *Supervisor) Try(boundary []string) ([]string, error) {
	s.link.send(runJob, encodeJob(Job{Boundary: boundary})...)
	m, ok := s.link.receive()
	if status := s.Dismiss(); !ok {
		return nil, goneError(status)
	}
	return m.fields, nil
}

func goneError(status syscall.WaitStatus) error {
	if status.Signaled() {
		return errors.New("the supervisor process was killed")
	}
	return fmt.Errorf("the supervisor process ended with status %d, and no report", status.ExitStatus())
}

// Run runs the job, and stands in for the command until that has ended. Once the
// command has started, this process gives up its pipes, so only a launch that has
// failed may be followed by another. Signals are held, and stay so; see [HoldSignals].
func (s *Supervisor) Run(job Job) (Result, error) {
	HoldSignals()
	// The supervisor is still starting, so this costs no time.
	catch(held.others, others)
	defer func() {
		if !isIgnored(unix.SIGTSTP) {
			restoreDefault(unix.SIGTSTP) // with no command to stand for, Ctrl-Z stops this process
		}
	}()
	terminal := saveTerminal()
	s.link.send(runJob, encodeJob(job)...)
	f := front{Supervisor: s, job: job}
	for _, sig := range held.undelivered {
		s.link.send(signalled, signalText(sig))
	}
	result, err := f.follow()
	terminal.restore(result.TimedOut || result.Status.Signaled())
	return result, err
}

// A front is this process's side of a run.
type front struct {
	*Supervisor
	job       Job
	command   int           // its pid, once it has started
	reporting chan struct{} // closed once the latest report has been dealt with
}

// follow passes signals to the supervisor, and acts on its messages, until the last.
func (f *front) follow() (Result, error) {
	inbox := make(chan message)
	go func() {
		defer close(inbox)
		for m, ok := f.link.receive(); ok; m, ok = f.link.receive() {
			inbox <- m
		}
	}()
	for {
		select {
		case sig := <-held.interrupts:
			f.tell(sig)
		case sig := <-held.others:
			f.tell(sig)
		case m, ok := <-inbox:
			switch {
			case !ok:
				return f.supervisorGone()
			case m.kind == refused:
				f.Dismiss()
				return Result{}, RefusedError(m.fields)
			case m.kind == notExecuted:
				f.Dismiss()
				return Result{}, ExecError{syscall.Errno(m.number())}
			case m.kind == ended:
				return f.commandEnded(decodeEnd(m))
			}
			f.handle(m)
		}
	}
}

func (f *front) handle(m message) {
	switch m.kind {
	case started:
		f.command, held.undelivered = m.number(), nil
		if f.job.OnStart != nil {
			f.job.OnStart(m.fields)
		}
		catchIgnored(held.others)
		releasePipes()
	case catchUp:
		for _, sig := range arrived(held.interrupts, held.others) {
			f.tell(sig)
		}
		f.link.send(caughtUp)
	case stopped:
		// A shell has to see its job stop. The news may be old, and if the command goes
		// on just after this look, the supervisor wakes this process.
		if tree.MayBeStopped(f.command) {
			stopBy(syscall.Signal(m.number()))
		}
		f.link.send(resumed)
	case reported:
		done := make(chan struct{})
		f.reporting = done
		go func() { // a report that stalls must hold up no signal
			f.job.OnReport(m.fields)
			close(done)
			f.link.send(heard)
		}()
	}
}

func (f *front) tell(sig os.Signal) {
	f.link.send(signalled, signalText(sig))
	switch {
	case f.command != 0:
	case sig == unix.SIGTSTP:
		// It may have stopped the launch, and then nobody can report a stop.
		stopBy(unix.SIGTSTP)
	case sig != unix.SIGCONT:
		held.undelivered = append(held.undelivered, sig)
	}
}

func signalText(sig os.Signal) string { return strconv.Itoa(int(sig.(syscall.Signal))) }

// reportPatience is how long the end of a run waits for a report that has stalled.
const reportPatience = time.Second

func (f *front) commandEnded(e end) (Result, error) {
	// These were for the command, which may have answered one by exiting.
	arrived(held.interrupts, held.others)
	if e.stays {
		_ = f.link.socket.Close()
	} else {
		f.Dismiss() // the command's use of time and memory then counts as this process's
	}
	if f.reporting != nil {
		select {
		case <-f.reporting:
		case <-time.After(reportPatience):
		}
	}
	return e.Result, e.err
}

func (f *front) supervisorGone() (Result, error) {
	status := f.Dismiss()
	if f.command != 0 {
		killOrphanedCommand(f.command)
		return Result{Status: syscall.WaitStatus(unix.SIGKILL)}, fmt.Errorf("%w, so the command was ended too", goneError(status))
	}
	// A signal to the group has ended it as it started, as it would have the command.
	if status.Signaled() && slices.Contains(slices.Concat(interrupts, userSignals, others), os.Signal(status.Signal())) {
		return Result{Status: status}, nil
	}
	return Result{}, goneError(status)
}

// Exit ends this process as status says: with its code, or by its signal.
func Exit(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	dieBy(status.Signal())
	os.Exit(128 + int(status.Signal())) // PID 1 cannot die by its own signal
}
