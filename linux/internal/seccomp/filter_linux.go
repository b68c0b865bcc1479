// Package seccomp holds the table of syscalls that the boundary stops, the
// filter that is generated from it, and the listener on which stopped calls
// arrive. It decides nothing about a call.
//
// The table lists what to stop, so its weak point is what it lacks: a call that changes a
// file without a descriptor that is open for writing. The ioctls were checked against ext4,
// btrfs, F2FS and XFS in Linux 6.12. Those that leave contents, metadata and settings
// alone, such as deduplication, are not stopped.
package seccomp

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Traps is a set of groups of [Rules].
type Traps uint8

// The groups.
const (
	Metadata      Traps = 1 << iota // mode, owner, times, xattrs and inode flags
	Truncate                        // truncation that Landlock misses below ABI 3
	Watch                           // the changes that Landlock itself judges
	WatchMetadata                   // the calls of Metadata, where read-only mounts judge them
	Mounts                          // root's ways around read-only mounts, which the filter itself refuses
	Processes                       // changes to the limits and priority of another process
	ProcessSets                     // the same for a whole group or user, which the filter itself refuses
)

// A call in a Guarded group is judged by nothing but the guard, so it must never
// be allowed to run. A call in a Watched group is judged by the kernel.
const (
	Guarded = Metadata | Truncate
	Watched = Watch | WatchMetadata
)

// NeedsListener reports whether a filter for t sends any call to a listener.
func (t Traps) NeedsListener() bool { return t&(Guarded|Watched|Processes) != 0 }

// A part is the generated code for one group. It either returns an action or
// runs off its end, so parts can be joined in any selection.
type part struct {
	group Traps
	code  []unix.SockFilter
}

// Supported reports whether there is a filter for this architecture.
func Supported() bool { return len(parts) > 0 }

// A Filter is a program that is ready to install.
type Filter struct {
	program unix.SockFprog
	flags   uintptr
}

// NewFilter returns the filter for traps. Check [Supported] first.
func NewFilter(traps Traps) *Filter {
	var code []unix.SockFilter
	for _, part := range parts {
		if traps&part.group != 0 {
			code = append(code, part.code...)
		}
	}
	code = append(code, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})

	// SPEC_ALLOW keeps older kernels from slowing the command with Spectre mitigations.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if traps.NeedsListener() {
		// With WAIT_KILLABLE_RECV, no signal handler interrupts a call once it has been received.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	return &Filter{program: unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}, flags: flags}
}

// Install binds the calling thread to f, for good. It returns the listener, or
// -1 if f needs none. The thread must have no_new_privs.
func (f *Filter) Install() (Listener, syscall.Errno) {
	fd, _, errno := syscall.RawSyscall6(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, f.flags, uintptr(unsafe.Pointer(&f.program)), 0, 0, 0)
	if errno == unix.EINVAL { // WAIT_KILLABLE_RECV needs Linux 5.19
		older := f.flags &^ unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		fd, _, errno = syscall.RawSyscall6(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, older, uintptr(unsafe.Pointer(&f.program)), 0, 0, 0)
	}
	if f.flags&unix.SECCOMP_FILTER_FLAG_NEW_LISTENER == 0 {
		return -1, errno
	}
	return Listener(fd), errno
}

// AskForListenerPID is no pid. A prlimit that names it is [AskForListener].
const AskForListenerPID = -1

// AskForListener asks the guard of an outer run to close its listener, since a process
// tree can have only one. That guard does so if it serves only the group Processes,
// whose calls then fail.
func AskForListener() {
	// The first call asks, the second waits for the close, and the third for the kernel to finish it.
	for range 3 {
		_ = unix.Prlimit(AskForListenerPID, unix.RLIMIT_LOCKS, nil, nil)
	}
}
