//go:build amd64 || arm64

package conformance

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call makes a system call as given, with none of a wrapper's substitutions.
// An argument is an int, a string or a byte slice.
func call(nr int, args ...any) (int, error) {
	var regs [6]uintptr
	var pins runtime.Pinner
	defer pins.Unpin()
	for i, arg := range args {
		switch arg := arg.(type) {
		case int:
			regs[i] = uintptr(arg)
		case string:
			regs[i] = uintptr(address(&pins, cString(arg)))
		case []byte:
			regs[i] = uintptr(address(&pins, arg))
		default:
			panic(fmt.Sprintf("cannot pass a %T to the kernel", arg))
		}
	}
	for {
		// The runtime's own signals can interrupt a call that waits for the guard.
		r, _, errno := unix.Syscall6(uintptr(nr), regs[0], regs[1], regs[2], regs[3], regs[4], regs[5])
		if errno == 0 {
			return int(r), nil
		} else if errno != unix.EINTR {
			return -1, errno
		}
	}
}

func sys(nr int, args ...any) error { return second(call(nr, args...)) }

// closing is for calls that return a descriptor.
func closing(fd int, err error) error {
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

// address returns where data stays until pins are released.
func address(pins *runtime.Pinner, data []byte) int {
	pins.Pin(&data[0])
	return int(uintptr(unsafe.Pointer(&data[0])))
}

func cString(s string) []byte { return append([]byte(s), 0) }

// longs and ints lay out a C struct or array of 64-bit and of 32-bit fields.
func longs(fields ...int) (data []byte) {
	for _, f := range fields {
		data = binary.NativeEndian.AppendUint64(data, uint64(f))
	}
	return data
}

func ints(fields ...int) (data []byte) {
	for _, f := range fields {
		data = binary.NativeEndian.AppendUint32(data, uint32(f))
	}
	return data
}

func setxattrat(dir, path any, atFlags int, name any, data []byte, flags int) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	args := append(longs(address(&pins, data)), ints(len(data), flags)...)
	return sys(unix.SYS_SETXATTRAT, dir, path, atFlags, name, args, len(args))
}

// Inode flags and their ioctls, where x/sys has no name for them.
const (
	flagNodump       = 0x40 // FS_NODUMP_FL
	xflagNodump      = 0x80 // FS_XFLAG_NODUMP
	iocSetFlags32    = 0x40046602
	iocFSSetXattr    = 0x401c5820
	iocSetVersion    = 0x40087602
	iocExtSetVersion = 0x40086604
	highBits         = 0x5a << 32 // the kernel reads only the low half of an ioctl command
)

func flagsOf(fd int) int {
	flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS) // zero where there are none
	return int(flags)
}

// acl is a POSIX ACL that lets one more user read, in the form of its xattr.
func acl() []byte {
	entry := func(tag, perm, id int) []byte { return ints(tag|perm<<16, id) }
	data := ints(2)
	for _, e := range [][]byte{entry(1, 7, -1), entry(2, 4, otherID), entry(4, 5, -1), entry(16, 5, -1), entry(32, 5, -1)} {
		data = append(data, e...)
	}
	return data
}

const accessACL, defaultACL = "system.posix_acl_access", "system.posix_acl_default"
