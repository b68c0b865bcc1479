package keeper

// This file is the command's process, from its fork to its exec. All of it is
// bound by the rules at the top of fork_linux.go.

import (
	"unsafe"

	"github.com/contain/contain/linux/internal/confine"
	"golang.org/x/sys/unix"
)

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
// keeper's own last look has to do.) One that the command has got itself is
// left out, since a real-time signal would be queued twice.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *forkState) resendMissedSignals() {
	try(unix.SYS_READ, s.statusFD, uintptr(unsafe.Pointer(&s.statusText)), uintptr(len(s.statusText)))
	try(unix.SYS_CLOSE, s.statusFD, 0, 0)
	s.missed |= s.pendingInStatus()
	try(unix.SYS_RT_SIGPENDING, uintptr(unsafe.Pointer(&s.pending)), sigsetSize, 0)
	s.missed &^= s.pending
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
