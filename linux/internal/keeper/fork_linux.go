package keeper

// The three fork files are all that runs in the keeper, and in the command before
// its exec, apart from setAction, setMask and [confine.Restriction.Enter].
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
//   - let one of Go's signal handlers run. The keeper blocks all signals for good.
//     The command unblocks them just before its exec, once Go's handlers are gone.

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
