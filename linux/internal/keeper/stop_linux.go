package keeper

// When the command stops, the wrapper stops too, so that a shell sees its job
// stop. But a stopped wrapper answers no trapped call and keeps no deadline, and
// the command's other processes may still be running. So for as long as it is
// stopped, a waker process watches on its behalf. The waker continues the
// wrapper when there is work, and the wrapper then stops again.

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/tree"
	"golang.org/x/sys/unix"
)

// A shell's fg sends no SIGCONT to a job that it believes to be running, so the
// wrapper spends most of its time stopped, however many calls arrive.
const (
	wakeDelay = 100 * time.Millisecond // from a trapped call to the wake-up
	awakeTime = 20 * time.Millisecond  // from the wake-up to the next stop
)

// mirrorStop stops the wrapper as the command has stopped, and returns once the
// wrapper has been continued. The main loop calls it again while the command
// stays stopped.
func (s *session) mirrorStop() {
	s.stopAt = time.Now().Add(awakeTime)
	if !s.shouldStop() {
		return
	}
	if !s.settleAt.IsZero() {
		s.settle()
	}
	waker := s.startWaker()
	if waker != nil {
		defer func() {
			_ = waker.Process.Kill()
			_ = waker.Wait()
		}()
	}
	if !s.shouldStop() { // starting the waker took time
		return
	}
	stoppedAt := time.Now()
	raise(s.stopSignal)
	s.excuse(time.Since(stoppedAt))
	s.stopAt = time.Now().Add(awakeTime)
}

// shouldStop reports whether the command is still stopped, with nothing on its
// way to continue it. If /proc cannot say, the keeper's last report stands.
func (s *session) shouldStop() bool {
	if s.timedOut {
		return false // the wrapper stopped it itself, in order to end it
	}
	isStopped, err := tree.IsStopped(s.commandPID)
	return (isStopped || err != nil) && !s.continuePending()
}

// The descriptors that the waker inherits.
const (
	wakerWrapperFD  = 3 // a pidfd
	wakerListenerFD = 4
)

// startWaker returns nil if no waker is needed, or none can be started. The
// wrapper stops all the same, since a shell may be waiting for that.
func (s *session) startWaker() *exec.Cmd {
	if s.listener == confine.NoListener && s.deadline.IsZero() {
		return nil
	}
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return nil
	}
	files := []*os.File{os.NewFile(uintptr(self), "wrapper")}
	defer files[0].Close()
	watched := "deadline"
	if s.listener != confine.NoListener {
		duplicate, err := unix.FcntlInt(uintptr(s.listener), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil
		}
		files = append(files, os.NewFile(uintptr(duplicate), "listener"))
		defer files[1].Close()
		watched = wakerWatchesCalls
	}
	timeLeft := time.Duration(-1)
	if !s.deadline.IsZero() {
		timeLeft = max(time.Until(s.deadline), 0)
	}
	waker := &exec.Cmd{
		Path:       ownProgram,
		Args:       slices.Concat(s.job.WakerArgs, []string{watched, timeLeft.String()}),
		ExtraFiles: files,
		// Out of the group, so that nothing sent to the job stops or ends it.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := waker.Start(); err != nil {
		return nil
	}
	s.wakerPID = waker.Process.Pid
	return waker
}

const wakerWatchesCalls = "calls"

// RunWaker is the waker's main function, given what follows [Job.WakerArgs]. It
// returns only if those arguments are malformed.
func RunWaker(args []string) error {
	if len(args) != 2 {
		return unix.EINVAL
	}
	timeLeft, err := time.ParseDuration(args[1])
	if err != nil {
		return err
	}
	var deadline time.Time
	if timeLeft >= 0 {
		deadline = time.Now().Add(timeLeft)
	}
	watched := []unix.PollFd{{Fd: wakerWrapperFD, Events: unix.POLLIN}}
	if args[0] == wakerWatchesCalls {
		// POLLIN is a call that waits to be taken. POLLOUT is one that the guard took,
		// and was stopped before it could answer.
		watched = append(watched, unix.PollFd{Fd: wakerListenerFD, Events: unix.POLLIN | unix.POLLOUT})
	}
	// The wrapper kills the waker once it is awake. Until then, keep at it: the
	// wrapper may not have stopped yet when the first SIGCONT arrives.
	for {
		if _, err := unix.Poll(watched, pollTimeout(deadline)); err != nil {
			continue // interrupted
		}
		if wrapperEnded := watched[0].Revents != 0; wrapperEnded {
			os.Exit(0)
		}
		time.Sleep(wakeDelay)
		_ = unix.PidfdSendSignal(wakerWrapperFD, unix.SIGCONT, nil, 0)
	}
}

// pollTimeout returns the milliseconds until the earliest of the times that are
// set, rounded up, or -1 if none is.
func pollTimeout(times ...time.Time) int {
	const longest = time.Hour // so that it fits poll's int32
	timeout := -1
	for _, at := range times {
		if at.IsZero() {
			continue
		}
		wait := min(max(time.Until(at), 0), longest)
		milliseconds := int((wait + time.Millisecond - 1) / time.Millisecond)
		if timeout < 0 || milliseconds < timeout {
			timeout = milliseconds
		}
	}
	return timeout
}
