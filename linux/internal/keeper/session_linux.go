package keeper

import (
	"errors"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A session is the wrapper's side of a run.
type session struct {
	relay
	job      Job
	keeperFD int // a pidfd
	reports  int // the pipe from the keeper

	listener seccomp.Listener
	serving  bool // whether the guard has been started
	stranded int  // from watchPendingSignals, once it has

	// When the main loop has something to do. Each is zero if it has not.
	settleAt time.Time
	stopAt   time.Time
	deadline time.Time

	stopSignal syscall.Signal // what stopped the command
	timedOut   bool
	endErr     error // why the run's processes could not all be ended
}

var errKeeperKilled = errors.New("the keeper process was killed, so the command was ended too")

// settleDelay spares the shortest commands the cost of settling.
const settleDelay = 3 * time.Millisecond

// run follows the keeper's reports until the command has ended.
func (s *session) run() (Result, error) {
	for {
		r, ok := s.nextReport()
		if !ok {
			if s.commandPID != 0 {
				s.signalCommand(unix.SIGKILL) // it loses its death signal if it changes its ids
			}
			return Result{}, errKeeperKilled
		}
		switch r.kind {
		case failed:
			s.reapKeeper()
			return Result{}, r.failure
		case started:
			s.commandStarted(r)
		case signalled:
			s.keeperSignalled(syscall.Signal(r.signal), r.pid)
		case stopped:
			s.stopSignal, s.stopAt = r.status.StopSignal(), time.Now()
		case continued:
			s.stopAt = time.Time{}
		case ended:
			return s.commandEnded(r), nil
		}
	}
}

func (s *session) commandStarted(r report) {
	s.commandPID, s.commandFD, s.listener = int(r.pid), int(r.pidfd), seccomp.Listener(r.listener)
	s.settleAt = time.Now().Add(settleDelay)
	if s.job.Timeout > 0 {
		s.deadline = time.Now().Add(s.job.Timeout)
	}
	if s.job.Started != nil {
		s.job.Started(s.keeperPID)
	}
}

// nextReport does the wrapper's own work until the keeper reports. It returns
// false, and reaps the keeper, if that has exited with nothing more to say.
func (s *session) nextReport() (report, bool) {
	for {
		watched := [...]unix.PollFd{
			{Fd: int32(s.reports), Events: unix.POLLIN},
			{Fd: int32(s.keeperFD), Events: unix.POLLIN},
			{Fd: noDescriptor, Events: unix.POLLIN},
			{Fd: noDescriptor, Events: unix.POLLIN},
			{Fd: int32(s.stranded), Events: unix.POLLIN},
		}
		reports, keeperExit, signals, calls, stranded := &watched[0], &watched[1], &watched[2], &watched[3], &watched[4]
		if s.commandPID != 0 { // until there is a command, signals wait in their pipe
			signals.Fd = int32(held.pipe)
		}
		if !s.serving {
			calls.Fd = int32(s.listener)
		}
		if _, err := unix.Poll(watched[:], pollTimeout(s.settleAt, s.stopAt, s.deadline)); err != nil {
			continue // interrupted
		}
		// Reports come first: they may say that there is no command left to act on.
		switch {
		case reports.Revents != 0:
			return receive[report](s.reports)
		case keeperExit.Revents != 0:
			// It may have reported and exited between poll's two looks.
			if readable(s.reports, 0) {
				return receive[report](s.reports)
			}
			s.reapKeeper()
			return report{}, false
		case isDue(s.deadline):
			s.timeOut()
		case signals.Revents != 0:
			s.collect()
		case stranded.Revents != 0:
			takePendingSignals()
		case calls.Revents&unix.POLLIN != 0:
			s.startGuard()
		case calls.Revents != 0:
			s.listener = confine.NoListener // no process is left to make a call
		case isDue(s.settleAt):
			s.settle()
		case isDue(s.stopAt):
			s.mirrorStop()
		}
	}
}

func isDue(at time.Time) bool { return !at.IsZero() && !time.Now().Before(at) }

// readable reports whether fd can be read, or comes to be within the timeout.
func readable(fd int, timeout time.Duration) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(timeout.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// startGuard gives the guard a goroutine, so that a call that stalls never holds
// up a signal. It is put off until the first call, since most commands make none.
func (s *session) startGuard() {
	if s.serving || s.listener == confine.NoListener {
		return
	}
	s.serving, s.stranded = true, watchPendingSignals()
	go s.job.Guard.Serve(s.listener)
}

// settle prepares the wrapper for a long wait.
func (s *session) settle() {
	s.settleAt = time.Time{}
	releaseDescriptors()
	debug.SetGCPercent(25) // the guard makes only garbage, and by default 4 MB of it would stay resident
}

// reapKeeper waits for the keeper to exit. After that its pid is not ours to use.
func (s *session) reapKeeper() {
	for s.keeperPID > 0 {
		_, err := unix.Wait4(s.keeperPID, nil, 0, nil)
		if !errors.Is(err, unix.EINTR) {
			s.keeperPID = -1
		}
	}
}
