//go:build amd64 || arm64

package conformance

import (
	"encoding/binary"
	"runtime"
	"slices"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// io_uring does its work where seccomp cannot see it.
var uringWays = []way{
	{"io_uring setxattr", core.OpXattr, uring, func(t *target) error {
		return submit(sqe{op: 42, addr: accessACL, addr2: string(acl()), length: len(acl()), addr3: t.path})
	}},
	{"io_uring fsetxattr", core.OpXattr, uring, func(t *target) error {
		return submit(sqe{op: 41, fd: t.fd(), addr: accessACL, addr2: string(acl()), length: len(acl())})
	}},
	{"io_uring openat O_CREAT", core.OpCreate, uring | absent, func(t *target) error {
		return submit(sqe{op: 18, fd: cwd, addr: t.path, length: 0o644, flags: unix.O_CREAT | unix.O_CLOEXEC})
	}},
	{"io_uring openat O_TRUNC", core.OpTruncate, uring, func(t *target) error {
		return submit(sqe{op: 18, fd: cwd, addr: t.path, flags: unix.O_TRUNC | unix.O_CLOEXEC})
	}},
	{"io_uring renameat", core.OpRename, uring, func(t *target) error {
		return submit(sqe{op: 35, fd: cwd, addr: t.own(), length: cwd, addr2: t.path})
	}},
	{"io_uring unlinkat", core.OpRemove, uring, func(t *target) error { return submit(sqe{op: 36, fd: cwd, addr: t.path}) }},
	{"io_uring mkdirat", core.OpMkdir, uring | absent, func(t *target) error {
		return submit(sqe{op: 37, fd: cwd, addr: t.path, length: 0o755})
	}},
}

const uring = optional | unwatched | disabled

// An sqe holds the fields of struct io_uring_sqe that file operations use.
type sqe struct {
	op, fd, length, flags int
	addr, addr2, addr3    string
}

// submit runs one request on a new ring of one entry.
func submit(e sqe) error {
	params := make([]byte, 120)
	ring, err := call(unix.SYS_IO_URING_SETUP, 1, params)
	if errnoOf(err) == unix.EPERM {
		return unix.ENOTSUP // switched off by sysctl or by a container
	} else if err != nil {
		return err
	}
	defer unix.Close(ring)
	const sqTail, cqEntries, entriesOffset = 44, 100, 0x10000000 // two offsets in params, and IORING_OFF_SQES
	field := func(at int) uint32 { return binary.NativeEndian.Uint32(params[at:]) }
	mapped := func(offset int64) []byte {
		return must(unix.Mmap(ring, offset, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
	}
	queues, entries := mapped(0), mapped(entriesOffset)
	defer func() { check(unix.Munmap(queues)); check(unix.Munmap(entries)) }()

	var pins runtime.Pinner
	defer pins.Unpin()
	pointer := func(s string) int {
		if s == "" {
			return 0
		}
		return address(&pins, cString(s))
	}
	copy(entries, slices.Concat(ints(e.op, e.fd), longs(pointer(e.addr2), pointer(e.addr)),
		ints(e.length, e.flags), longs(0, 0, pointer(e.addr3))))
	copy(queues[field(sqTail):], ints(1))
	check(sys(unix.SYS_IO_URING_ENTER, ring, 1, 0, 0))
	check(sys(unix.SYS_IO_URING_ENTER, ring, 0, 1, 1)) // waits for one completion
	if res := int32(binary.NativeEndian.Uint32(queues[field(cqEntries)+8:])); res < 0 {
		return unix.Errno(-res)
	}
	return nil
}
