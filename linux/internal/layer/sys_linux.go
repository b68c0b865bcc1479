package layer

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A step is one syscall of Join's, which has no stack to work out arguments on.
type step struct{ number, first, second uintptr }

// These are passed by address, as integers. That is safe for globals, which never move.
var (
	here              = [...]byte{'.', 0}
	capabilityVersion = unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	noCapabilities    [2]unix.CapUserData
)

func (h *handles) joiningSteps() []step {
	steps := []step{
		{number: unix.SYS_SETNS, first: uintptr(h.mountNamespace), second: unix.CLONE_NEWNS},
		// setns has gone to the top of the namespace, which would undo a chroot.
		{number: unix.SYS_FCHDIR, first: uintptr(h.root)},
		{number: unix.SYS_CHROOT, first: uintptr(unsafe.Pointer(&here))},
		{number: unix.SYS_FCHDIR, first: uintptr(h.dir)},
	}
	if h.userNamespace == noDescriptor {
		return steps
	}
	// Joining the user namespace gives every capability in it, which the other steps
	// need. An exec would drop them, but not those that the program's file asks for.
	gain := step{number: unix.SYS_SETNS, first: uintptr(h.userNamespace), second: unix.CLONE_NEWUSER}
	drop := step{number: unix.SYS_CAPSET, first: uintptr(unsafe.Pointer(&capabilityVersion)), second: uintptr(unsafe.Pointer(&noCapabilities))}
	return append(append([]step{gain}, steps...), drop)
}

// Join moves the calling process into the layer. The kernel allows that only to
// a process with one thread, so call it between fork and exec. After a failure
// the process must start nothing.
//
//go:nosplit
//go:norace
func (l *Layer) Join() syscall.Errno {
	for i := range len(l.joining) {
		s := &l.joining[i] // a copy would not fit the stack of a debug build
		_, _, errno := syscall.RawSyscall6(s.number, s.first, s.second, 0, 0, 0, 0)
		if errno != 0 {
			return errno
		}
	}
	return 0
}
