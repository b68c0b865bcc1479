package keeper

// The kernel gives a signal to one thread, and Go may run the guard on any. If
// that thread is stalled on a file server, the signal is stranded: it stays
// pending, and no other thread is told. So while the guard runs, the wrapper's
// loop watches for pending signals too.

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// noDescriptor is a descriptor that poll skips.
const noDescriptor = -1

// watchPendingSignals returns a descriptor that is readable while a signal that
// [takePendingSignals] would take is pending. On failure it is noDescriptor.
func watchPendingSignals() int {
	var blocked signalSet
	setMask(unix.SIG_BLOCK, nil, &blocked)
	watched := relayed &^ blocked
	const newDescriptor = ^uintptr(0)
	fd, _, errno := unix.RawSyscall6(unix.SYS_SIGNALFD4, newDescriptor, uintptr(unsafe.Pointer(&watched)), sigsetSize, unix.SFD_CLOEXEC, 0, 0)
	if errno != 0 {
		return noDescriptor
	}
	return int(fd)
}

// takePendingSignals runs their handlers on this thread, because the kernel looks
// for pending signals whenever a thread's mask changes. It is nosplit so that the
// goroutine cannot move to another thread between the two calls.
//
//go:nosplit
//go:norace
func takePendingSignals() {
	all, mask := ^signalSet(0), signalSet(0)
	setMask(unix.SIG_SETMASK, &all, &mask)
	setMask(unix.SIG_SETMASK, &mask, nil)
}
