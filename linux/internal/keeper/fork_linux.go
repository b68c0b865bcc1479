package keeper

// This file is all that runs in the keeper, and in the command before its exec.
//
// A fork has one thread, and a copy of the Go runtime whose other threads are
// gone, with whatever locks they held. Any call into that runtime may hang or
// crash. So after the fork, the code must not:
//
//   - allocate, lock, defer, panic, or use a map, channel or interface;
//   - grow its stack: every function is go:nosplit, and the linker checks that
//     the deepest chain of calls fits;
//   - store a pointer, which may call the collector's write barrier;
//   - call the race detector or the pointer checker: go:norace, go:nocheckptr;
//   - make a syscall except through syscall.RawSyscall6, since the other ways
//     tell the scheduler;
//   - let one of Go's signal handlers run: all signals stay blocked.

import (
	"syscall"
	"unsafe"

	"github.com/contain/contain/linux/internal/confine"
	"golang.org/x/sys/unix"
)

// forkKeeper starts the keeper and returns its pid. It returns only in the wrapper.
//
// The wrapper, the keeper and the command share one descriptor table until they
// exec. That is how the listener, which the command makes, reaches the wrapper.
//
// The keeper's steps are called from here one after another, and not from each
// other, so that they fit the nosplit limit in a debug build too.
//
//go:nosplit
//go:norace
func (s *forkState) forkKeeper() (pid uintptr, errno syscall.Errno) {
	// Block signals first, so that the keeper is born with them blocked.
	setMask(unix.SIG_SETMASK, &s.allSignals, &s.mask)
	pid, errno = s.cloneKeeper()
	if errno != 0 || pid != 0 {
		setMask(unix.SIG_SETMASK, &s.mask, nil)
		return pid, errno
	}

	// This is the keeper. From here on: no allocation, no stack growth, no pointer
	// store, no call that is not nosplit, and no return, since the caller is
	// ordinary Go.
	s.prepareKeeper()
	command := s.forkCommand()
	s.reportStart(command)
	s.rename()
	s.keep()
	s.execServer()
	exit()
	return 0, 0 // not reached
}

//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) cloneKeeper() (uintptr, syscall.Errno) {
	const flags = unix.CLONE_FILES | unix.CLONE_PIDFD | uintptr(unix.SIGCHLD)
	return call(unix.SYS_CLONE, flags, 0, uintptr(unsafe.Pointer(&s.keeperFD)), 0)
}

// prepareKeeper makes the keeper the parent of orphans, and ties it to the wrapper.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) prepareKeeper() {
	try(unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1, 0)
	try(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(sigSync), 0)
	// The wrapper may have died before the death signal was set.
	if s.wrapperIsGone() {
		exit()
	}
	// Both are for resendMissedSignals. The path is absolute, so openat needs no
	// directory. If it fails, statusFD is -1, and using that fails harmlessly.
	s.statusFD, _ = call(unix.SYS_OPENAT, 0, uintptr(unsafe.Pointer(s.ownStatus)), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	var pending signalSet // on the stack, which cannot move here
	try(unix.SYS_RT_SIGPENDING, uintptr(unsafe.Pointer(&pending)), sigsetSize, 0)
	s.missed |= pending
}

// forkCommand starts the command, and returns its pid or a negated errno. It
// returns only in the keeper, once the command has exec'd or exited.
//
// Until then the command runs in the keeper's memory and on the keeper's stack,
// and may overwrite anything in this function's frame. So the keeper must leave
// the frame at once, using nothing in it, and the command must never leave it.
// Inlining would make it the caller's frame. Package syscall has the same rule.
//
//go:noinline
//go:nosplit
//go:norace
func (s *forkState) forkCommand() int {
	const flags = unix.CLONE_VM | unix.CLONE_VFORK | unix.CLONE_FILES | unix.CLONE_PIDFD | uintptr(unix.SIGCHLD)
	pid := vfork(flags, &s.report.pidfd)
	if pid != 0 {
		return pid
	}

	// This is the command's process, under the same rules: no allocation, no stack
	// growth, no pointer store, no call that is not nosplit, and no return. What
	// it writes to s, the keeper sees.
	s.resendMissedSignals()
	// Nothing answers the listener before the exec, so no call that the filter
	// traps (chmod, mkdir, an open for writing) may be made after Enter.
	s.listener, s.failure = s.restriction.Enter()
	if s.failure.Errno == 0 {
		s.restoreSignals()
		s.execCommand()
	}
	exit()
	return 0 // not reached
}

// resendMissedSignals sends the command the signals that came before it existed.
// They stay pending until restoreSignals unblocks them.
//
// The wrapper does not relay a signal that the keeper got too, because it takes
// that as proof that the command got it. This makes it so for the signals that
// reached the keeper before the command was forked. Only a look at the keeper
// from here, after the fork, is sure to see them all. (Without /proc, the
// keeper's own last look has to do.) A signal that both have got is still
// delivered once, since a pending signal is not queued twice.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) resendMissedSignals() {
	try(unix.SYS_READ, s.statusFD, uintptr(unsafe.Pointer(&s.statusText)), uintptr(len(s.statusText)))
	try(unix.SYS_CLOSE, s.statusFD, 0, 0)
	s.missed |= s.pendingInStatus()
	self, _ := call(unix.SYS_GETPID, 0, 0, 0, 0)
	for sig := uintptr(1); sig <= lastSignal; sig++ {
		if s.missed&relayed&(1<<(sig-1)) != 0 {
			try(unix.SYS_KILL, self, sig, 0)
		}
	}
}

// pendingInStatus returns the set on the line "ShdPnd:\t0000000000004000" of
// statusText, or the empty set if there is no such line.
//
//go:nosplit
//go:norace
func (s *forkState) pendingInStatus() (pending signalSet) {
	const label = "\nShdPnd:\t"
	matched := 0 // how much of the label the text so far ends with
	for i := range len(s.statusText) {
		c := s.statusText[i]
		switch {
		case matched < len(label) && c == label[matched]:
			matched++
		case matched < len(label) && c == label[0]:
			matched = 1
		case matched < len(label):
			matched = 0
		case '0' <= c && c <= '9':
			pending = pending<<4 | signalSet(c-'0')
		case 'a' <= c && c <= 'f':
			pending = pending<<4 | signalSet(c-'a'+10)
		default:
			return pending
		}
	}
	return 0
}

// restoreSignals gives the command the signal settings that the wrapper began
// with. Go's handlers must all be gone before any signal is unblocked.
//
//go:nosplit
//go:norace
func (s *forkState) restoreSignals() {
	for sig := uintptr(1); sig <= lastSignal; sig++ {
		only := signalSet(1) << (sig - 1)
		switch {
		case s.ignored&only != 0:
			s.action.handler = handlerIgnore
		case terminalStops&only != 0:
			// A stop before the exec would hang the launch: the keeper is asleep, and
			// could not report it. So these keep the wrapper's handler, which is not
			// Go's and only writes to a pipe. The wrapper relays them after the exec.
			continue
		default:
			s.action.handler = handlerDefault
		}
		setAction(sig, &s.action, nil)
	}
	setMask(unix.SIG_SETMASK, &s.mask, nil)
}

// execCommand returns only on failure, which it leaves in s.failure.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) execCommand() {
	try(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NOFILE, uintptr(unsafe.Pointer(&s.fileLimit)))
	// A SIGKILL to the wrapper's group must also end a command that has left it.
	try(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0)
	s.failure.Step = confine.Exec
	_, s.failure.Errno = call(unix.SYS_EXECVE, uintptr(unsafe.Pointer(s.program)), uintptr(unsafe.Pointer(s.args)), uintptr(unsafe.Pointer(s.env)), 0)
}

// reportStart tells the wrapper what came of forkCommand. After a failure the
// keeper exits.
//
//go:nosplit
//go:norace
func (s *forkState) reportStart(command int) {
	if command < 0 {
		s.failure = confine.Failure{Step: confine.Fork, Errno: syscall.Errno(-command)}
	}
	if s.failure.Errno == 0 {
		s.commandPID, s.hasChildren = uintptr(command), true
		s.report.pid, s.report.listener = int32(command), int32(s.listener)
		s.send(started)
		return
	}
	if command > 0 {
		try(unix.SYS_WAIT4, uintptr(command), 0, 0)
	}
	s.report.failure = s.failure
	s.send(failed)
	exit()
}

// rename changes the keeper's name and command line. Otherwise pkill would match
// both the wrapper and the keeper, and that would pass for a signal to the group.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) rename() {
	try(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(s.name)), 0)
	for i := range s.commandLine {
		s.commandLine[i] = keeperName[min(i, len(keeperName)-1)] // the name, then NULs
	}
}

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

// send writes s.report to the wrapper. A pipe never splits so small a write.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) send(kind reportKind) {
	s.report.kind = kind
	try(unix.SYS_WRITE, s.reportPipe, uintptr(unsafe.Pointer(&s.report)), unsafe.Sizeof(s.report))
}

//go:nosplit
//go:norace
func exit() { try(unix.SYS_EXIT_GROUP, 0, 0, 0) }

// call makes a syscall. Pointers are passed as integers, which is safe because
// the heap never moves, and a stack does not move while nosplit code runs.
//
//go:nosplit
//go:norace
func call(number, a, b, c, d uintptr) (uintptr, syscall.Errno) {
	result, _, errno := syscall.RawSyscall6(number, a, b, c, d, 0, 0)
	return result, errno
}

// try is [call] for a syscall whose failure nobody could act on.
//
//go:nosplit
//go:norace
func try(number, a, b, c uintptr) { _, _, _ = syscall.RawSyscall6(number, a, b, c, 0, 0, 0) }
