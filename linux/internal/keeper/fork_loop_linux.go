package keeper

// This file is the keeper while the command runs, and after it. All of it is
// bound by the rules at the top of fork_linux.go.

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keep is the keeper's main loop. It reports signals and the command's changes of
// state, and reaps orphans. It returns when the wrapper asks for a server for the
// survivors, and exits when no child is left or the wrapper has died.
//
// It is still the fork: no allocation, no stack growth, no pointer store, no call
// that is not nosplit. Signals stay blocked, and are taken with sigtimedwait.
//
//go:nosplit
//go:norace
func (s *forkState) keep() {
	for s.hasChildren || s.wakingWrapper {
		sig, errno := s.awaitSignal()
		if s.wrapperIsGone() {
			// The wrapper stands for the command, so they die together. The command
			// has not been reaped, so its pid is still its own.
			if !s.commandEnded {
				try(unix.SYS_KILL, s.commandPID, uintptr(unix.SIGKILL), 0)
			}
			exit()
		}
		switch {
		case errno == unix.EAGAIN:
			s.wakeWrapper()
		case errno != 0:
			continue // the keeper was stopped and continued
		case sig == unix.SIGCHLD:
			s.reapChildren()
		case !s.commandEnded:
			s.report.signal, s.report.pid = int32(sig), s.signal.sender
			s.send(signalled)
		case sig == sigServe:
			return
		}
	}
	exit()
}

// awaitSignal takes the pending signal with the lowest number. While the wrapper
// is being woken, it gives up with EAGAIN after wakeInterval.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) awaitSignal() (syscall.Signal, syscall.Errno) {
	timeout := uintptr(0) // none
	if s.wakingWrapper {
		timeout = uintptr(unsafe.Pointer(&s.wakeInterval))
	}
	sig, errno := call(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&s.allSignals)), uintptr(unsafe.Pointer(&s.signal)), timeout, sigsetSize)
	return syscall.Signal(sig), errno
}

//go:nosplit
//go:norace
func (s *forkState) wrapperIsGone() bool {
	parent, _ := call(unix.SYS_GETPPID, 0, 0, 0, 0)
	return parent != s.wrapperPID
}

// wakeWrapper continues the wrapper, until it has read every report.
//
// Whoever continued or killed a stopped command may not know that the wrapper
// stopped with it. One SIGCONT is not enough: the wrapper may be just about to stop.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) wakeWrapper() {
	try(unix.SYS_IOCTL, s.reportPipe, unix.TIOCINQ, uintptr(unsafe.Pointer(&s.unreadBytes)))
	s.wakingWrapper = s.unreadBytes != 0
	if s.wakingWrapper {
		try(unix.SYS_KILL, s.wrapperPID, uintptr(unix.SIGCONT), 0)
	}
}

// reapChildren collects every child that has changed state, and reports the
// command's changes. Its end is reported last, when it is known who survives it.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) reapChildren() {
	const (
		anyChild = ^uintptr(0)
		options  = unix.WNOHANG | unix.WUNTRACED | unix.WCONTINUED | unix.WALL
	)
	alreadyEnded := s.commandEnded
	for {
		pid, errno := call(unix.SYS_WAIT4, anyChild, uintptr(unsafe.Pointer(&s.waitStatus)), options, 0)
		if errno != 0 || pid == 0 {
			s.hasChildren = errno != unix.ECHILD
			break
		}
		// Once the command has been reaped, an orphan can have its pid.
		if pid == s.commandPID && !s.commandEnded {
			s.commandChanged()
		}
	}
	if s.commandEnded && !alreadyEnded {
		s.report.survivors = s.hasChildren
		s.send(ended)
	}
}

// commandChanged decodes waitStatus by hand, since the methods of
// syscall.WaitStatus are not nosplit.
//
//go:nosplit
//go:norace
func (s *forkState) commandChanged() {
	s.report.status = syscall.WaitStatus(s.waitStatus)
	wasContinued := s.waitStatus == 0xffff
	wasStopped := s.waitStatus&0xff == 0x7f
	switch {
	case wasContinued:
		s.commandStopped, s.wakingWrapper = false, true
		s.send(continued)
	case wasStopped:
		s.commandStopped, s.wakingWrapper = true, false
		s.send(stopped)
	default:
		s.commandEnded = true
		s.wakingWrapper = s.wakingWrapper || s.commandStopped
	}
}

// execServer turns the keeper into the survivors' server, which is ordinary Go
// again. First it lets go of the wrapper's life, terminal, directory and output,
// so that nothing that waits for the wrapper waits for the server. It returns
// only on failure.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) execServer() {
	try(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, 0, 0)
	try(unix.SYS_SETSID, 0, 0, 0)
	try(unix.SYS_CHDIR, uintptr(unsafe.Pointer(s.rootDir)), 0, 0)
	// UNSHARE gives the keeper its own descriptor table first, so the wrapper's
	// output stays open.
	_, errno := call(unix.SYS_CLOSE_RANGE, 1, 2, unix.CLOSE_RANGE_UNSHARE, 0)
	if errno != 0 {
		return
	}
	s.send(detached)
	try(unix.SYS_EXECVE, uintptr(unsafe.Pointer(s.ownProgram)), uintptr(unsafe.Pointer(s.serverArgs)), uintptr(unsafe.Pointer(s.env)))
}
