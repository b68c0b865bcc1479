package seccomp

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Listener is the descriptor on which trapped calls arrive.
type Listener int

// A Call is one trapped syscall. Its thread sleeps until it has a [Reply].
type Call struct {
	TID  int
	Args Args

	number   int32
	id       uint64
	listener Listener
}

// Number returns the syscall's number.
func (c *Call) Number() uintptr { return uintptr(c.number) }

// A Reply ends a call's wait.
type Reply struct {
	value int
	errno syscall.Errno
	run   bool
}

// Return is the reply that ends a call with a result. The kernel never runs the call.
func Return(value int) Reply { return Reply{value: value} }

// Fail is the reply that ends a call with an error. The kernel never runs the call.
func Fail(errno syscall.Errno) Reply { return Reply{errno: errno} }

// Continue is the reply that lets the kernel run a call. The kernel then reads
// the caller's memory afresh, so this can never follow from a check of it.
func Continue() Reply { return Reply{run: true} }

// Waiting reports whether the caller still waits. If so, its thread id has not
// been reused, and whatever was read through that id so far is the caller's.
func (c *Call) Waiting() bool {
	_, err := c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	return err == nil
}

// Give copies fd into the caller, and returns its number there.
func (c *Call) Give(fd int, flags uint32) (int, error) {
	request := struct { // struct seccomp_notif_addfd
		id                             uint64
		flags, source, target, fdFlags uint32
	}{id: c.id, source: uint32(fd), fdFlags: flags}
	return c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

// receive takes the next call. Once l has polled readable it does not block: if
// the caller has been interrupted since, it fails.
func (l Listener) receive() (*Call, error) {
	var notification struct { // struct seccomp_notif
		id     uint64
		tid    uint32
		_      uint32
		number int32
		_      uint32 // the architecture; the filter sends native calls only
		_      uint64
		args   Args
	}
	if _, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&notification)); err != nil {
		return nil, err
	}
	return &Call{TID: int(notification.tid), Args: notification.args, number: notification.number, id: notification.id, listener: l}, nil
}

// send can fail only if the caller is gone or has had its reply.
func (c *Call) send(reply Reply) {
	response := struct { // struct seccomp_notif_resp
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: c.id, value: int64(reply.value), errno: -int32(reply.errno)}
	if reply.run {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, _ = c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response))
}

// wakeOnSameCPU makes a round trip several times cheaper. Before Linux 6.6 it does nothing.
func (l Listener) wakeOnSameCPU() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

func (l Listener) ioctl(command uintptr, arg unsafe.Pointer) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), command, uintptr(arg))
		if errno == 0 {
			return int(result), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}
