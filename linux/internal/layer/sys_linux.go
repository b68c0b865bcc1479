package layer

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Join's arguments, which it has no stack for.
var (
	here              = [...]byte{'.', 0}
	capabilityVersion = unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	noCapabilities    [2]unix.CapUserData
)

// Join moves the calling process into the layer. The kernel allows that only to
// a process with one thread, so call it between fork and exec. After a failure
// the process must start nothing.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (l *Layer) Join() (errno syscall.Errno) {
	ownsUsers := l.userNamespace != noDescriptor
	if ownsUsers {
		_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, uintptr(l.userNamespace), unix.CLONE_NEWUSER, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, uintptr(l.mountNamespace), unix.CLONE_NEWNS, 0, 0, 0, 0)
	}
	// setns has gone to the top of the namespace, which would undo a chroot.
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_FCHDIR, uintptr(l.root), 0, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_CHROOT, uintptr(unsafe.Pointer(&here)), 0, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_FCHDIR, uintptr(l.dir), 0, 0, 0, 0, 0)
	}
	// Joining a user namespace gives every capability in it. An exec drops them,
	// but not those that the program's file asks for.
	if errno == 0 && ownsUsers {
		_, _, errno = syscall.RawSyscall6(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&capabilityVersion)), uintptr(unsafe.Pointer(&noCapabilities)), 0, 0, 0, 0)
	}
	return errno
}
