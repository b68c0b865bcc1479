package seccomp

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Filter is a program that is ready to install, laid out as struct sock_fprog.
type Filter struct {
	length  uint16
	program *instruction
	listens bool // the kernel does not read this far
}

// Install binds the calling thread to f, for good, and returns the listener.
// The thread must have no_new_privs. It is safe to call between fork and exec.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (f *Filter) Install() (Listener, syscall.Errno) {
	if !f.listens {
		_, _, errno := syscall.RawSyscall6(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(f)), 0, 0, 0)
		return -1, errno
	}
	// SPEC_ALLOW keeps older kernels from slowing the command with Spectre mitigations.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := syscall.RawSyscall6(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		flags|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, uintptr(unsafe.Pointer(f)), 0, 0, 0)
	if errno == unix.EINVAL { // WAIT_KILLABLE_RECV needs Linux 5.19
		fd, _, errno = syscall.RawSyscall6(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(f)), 0, 0, 0)
	}
	return Listener(fd), errno
}

// A Listener is the descriptor on which trapped calls arrive.
type Listener int

// A Notification is one trapped call, laid out as struct seccomp_notif. The
// caller sleeps until it is answered.
type Notification struct {
	id   uint64
	TID  uint32
	_    uint32
	nr   int32
	_    uint32
	_    uint64
	Args [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// WakeOnSameCPU makes a round trip several times cheaper, from Linux 6.6.
func (l Listener) WakeOnSameCPU() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

// Receive takes the next call. Use it only once l has polled readable.
func (l Listener) Receive(n *Notification) error {
	*n = Notification{}
	_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n))
	return err
}

// Pending reports whether the caller still waits. If so, its thread id has not
// been reused, and whatever was read through that id is the caller's.
func (l Listener) Pending(n *Notification) bool {
	_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id))
	return err == nil
}

// Return ends the call with a result, without the kernel running it.
func (l Listener) Return(n *Notification, value int, errno syscall.Errno) {
	l.send(response{id: n.id, value: int64(value), errno: -int32(errno)})
}

// Continue lets the kernel run the call.
func (l Listener) Continue(n *Notification) {
	l.send(response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// send fails only if the caller is gone.
func (l Listener) send(r response) { _, _ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) }

// Give copies fd into the caller and returns its number there.
func (l Listener) Give(n *Notification, fd int, flags uint32) (int, error) {
	request := struct {
		id                             uint64
		flags, source, target, fdFlags uint32
	}{id: n.id, source: uint32(fd), fdFlags: flags}
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

func (l Listener) ioctl(command uintptr, arg unsafe.Pointer) (int, error) {
	for {
		switch result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), command, uintptr(arg)); errno {
		case 0:
			return int(result), nil
		case unix.EINTR:
		default:
			return 0, errno
		}
	}
}
