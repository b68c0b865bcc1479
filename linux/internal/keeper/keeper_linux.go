// Package keeper runs a command beneath a wrapper process that must not show.
//
//	wrapper -> keeper -> command
//
// The keeper is a fork of the wrapper that runs no Go runtime, so it costs
// little. It does two things that the wrapper cannot:
//
//   - It shares the command's process group, so a signal that it also receives
//     went to the whole group, and the wrapper must not relay it.
//   - It adopts the command's orphans. If any outlive the command, it execs a
//     server for them. Yama lets only an ancestor inspect a process, and the
//     wrapper has to exit.
package keeper

import (
	"errors"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A Job is a command and the boundary around it.
type Job struct {
	Restriction *confine.Restriction
	Path        string
	Args, Env   []string

	// SharedSignals are relayed, and reach this process's os/signal channels too.
	SharedSignals []os.Signal
	// Answer answers one call, when the listener is readable.
	Answer func(seccomp.Listener)
	// ServerArgs is the command line with which this binary serves survivors.
	// The server inherits ServerFDs, and the listener as its standard input.
	ServerArgs []string
	ServerFDs  []int
}

// Run runs the job and returns how the command ended. It takes over the
// process's signals and gives up its input and output, so call it once.
// A launch that fails gives a [confine.Failure].
func Run(job Job) (syscall.WaitStatus, error) {
	plan, err := newPlan(job)
	if err != nil {
		return 0, confine.Failure{Step: confine.Exec, Errno: unix.EINVAL} // a NUL in an argument
	}
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return 0, err
	}
	plan.reports = uintptr(pipe[1])
	s := &session{job: job, reports: pipe[0], listener: confine.NoListener}
	if s.signals, plan.ignored, err = catchSignals(job.SharedSignals); err != nil {
		return 0, err
	}
	defer obeyTerminal()
	if plan.fork(); plan.errno != 0 {
		return 0, confine.Failure{Step: confine.Fork, Errno: plan.errno}
	}
	s.keeper, s.keeperFD = int(plan.keeper), plan.pidfd
	return s.run()
}

// A session is the wrapper's side of a run.
type session struct {
	job      Job
	reports  int   // from the keeper
	keeperFD int32 // a pidfd
	listener seccomp.Listener
	settleAt time.Time // zero unless settle is still due
	relay
}

// settleDelay spares the shortest commands the cost of settling.
const settleDelay = 3 * time.Millisecond

// settle prepares the wrapper for a long wait.
func (s *session) settle() {
	s.settleAt = time.Time{}
	releaseDescriptors()
	debug.SetGCPercent(25) // the guard makes only garbage, and by default 4 MB of it would stay resident
}

func (s *session) run() (syscall.WaitStatus, error) {
	var failure error
	for {
		r, ok := s.next()
		if !ok {
			if s.command != 0 {
				_ = unix.Kill(s.command, unix.SIGKILL)
			}
			return 0, errors.New("the keeper process was killed, so the command was ended too")
		}
		switch r.kind {
		case failed:
			failure = confine.Failure{Step: confine.Step(r.a), Errno: syscall.Errno(r.b)}
			if confine.Step(r.a) == confine.Fork {
				s.reap()
				return 0, failure
			}
		case started:
			s.command, s.listener = int(r.a), seccomp.Listener(r.b)
			s.settleAt = time.Now().Add(settleDelay)
		case signalled:
			s.witness(syscall.Signal(r.a), r.b)
		case stopped:
			s.mirrorStop(syscall.WaitStatus(r.a).StopSignal())
		case ended:
			if survivors := r.b != 0; survivors {
				s.settle()
				s.handOver()
			} else {
				s.reap()
			}
			return syscall.WaitStatus(r.a), failure
		}
	}
}

// next answers trapped calls and takes in signals until the keeper reports, or is gone.
func (s *session) next() (report, bool) {
	for {
		fds := [...]unix.PollFd{
			{Fd: int32(s.reports), Events: unix.POLLIN},
			{Fd: s.keeperFD, Events: unix.POLLIN},
			{Fd: int32(s.signals), Events: unix.POLLIN},
			{Fd: int32(s.listener), Events: unix.POLLIN},
		}
		timeout := -1
		if !s.settleAt.IsZero() {
			if timeout = int(time.Until(s.settleAt).Milliseconds()); timeout <= 0 {
				s.settle()
				continue
			}
		}
		if _, err := unix.Poll(fds[:], timeout); err != nil {
			continue // interrupted
		}
		switch {
		case fds[0].Revents != 0:
			return receive[report](s.reports)
		case fds[1].Revents != 0:
			// The keeper may have reported and ended between the two checks.
			if n, err := unix.Poll(fds[:1], 0); n == 0 && err == nil {
				s.reap()
				return report{}, false
			}
		case fds[2].Revents != 0:
			s.collect()
		case fds[3].Revents&unix.POLLIN != 0:
			s.job.Answer(s.listener)
		case fds[3].Revents&unix.POLLHUP != 0:
			s.listener = confine.NoListener // nobody is left to call
		}
	}
}

func (s *session) reap() {
	for {
		if _, err := unix.Wait4(s.keeper, nil, 0, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// handOver turns the keeper into the survivors' server, and waits until it has
// let go of the wrapper's output.
func (s *session) handOver() {
	if s.listener == confine.NoListener || unix.Dup3(int(s.listener), 0, 0) != nil {
		_ = unix.Kill(s.keeper, unix.SIGKILL)
		s.reap()
		return
	}
	for _, fd := range s.job.ServerFDs {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, 0)
	}
	s.listener = confine.NoListener
	_ = unix.Kill(s.keeper, sigServe)
	for r, ok := s.next(); ok && r.kind != detached; r, ok = s.next() {
		continue
	}
	nullify(0)
}

// releaseDescriptors drops the wrapper's copies of what the command inherited,
// so that a pipe closes when the command closes it. Standard error stays.
func releaseDescriptors() {
	nullify(0, 1)
	dir, err := unix.Open("/proc/self/fd", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	listing := os.NewFile(uintptr(dir), "")
	defer listing.Close()
	names, _ := listing.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

func nullify(fds ...int) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	for _, fd := range fds {
		_ = unix.Dup3(null, fd, 0)
	}
	_ = unix.Close(null)
}
