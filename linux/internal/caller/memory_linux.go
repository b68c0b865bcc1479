package caller

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// CheckMemoryAccess returns an error if an outer filter blocks the syscall that
// reads a caller's memory.
func CheckMemoryAccess() error {
	// A process may always read itself, and address 0 is never mapped.
	_, err := readMemory(os.Getpid(), 0, make([]byte, 1))
	if errors.Is(err, unix.EFAULT) {
		return nil
	}
	return err
}

// Read fills buf from the caller's memory. If only a part is mapped, it returns
// the length of that part, and EFAULT.
func (c *Caller) Read(address uint64, buf []byte) (int, error) {
	restore := c.RaiseCapabilities()
	defer restore()
	n, err := readMemory(c.dir.tid, uintptr(address), buf)
	if err != nil && !errors.Is(err, unix.EFAULT) {
		return 0, ErrUnreadable
	}
	if n < len(buf) {
		return max(n, 0), unix.EFAULT
	}
	return n, nil
}

// readString reads a C string. One that does not end within limit bytes comes
// back cut short, with ENAMETOOLONG.
func (c *Caller) readString(address uint64, limit int) (string, error) {
	// Most strings are short, and each page that is read has a price.
	const usual = 256
	var buf []byte
	for _, size := range []int{min(usual, limit), limit} {
		buf = make([]byte, size)
		n, err := c.Read(address, buf)
		if end := bytes.IndexByte(buf[:n], 0); end >= 0 {
			return string(buf[:end]), nil
		}
		if err != nil {
			return "", err
		}
	}
	return string(buf), unix.ENAMETOOLONG
}

const (
	maxOperand   = 64 << 10 // XATTR_SIZE_MAX; the kernel refuses more without reading it
	maxXattrName = 256      // XATTR_NAME_MAX and a NUL

	// badAddress stands in for memory that cannot be copied. It is never mapped, so
	// the kernel answers EFAULT just where it would have for the caller.
	badAddress = 1
)

// CopyOperands returns the call's arguments, with each operand pointing at a copy
// in this process. None keeps the caller's address, which here would point into
// the guard's own memory. The copies last until c is closed.
func (c *Caller) CopyOperands(operands []seccomp.Operand) (seccomp.Args, error) {
	args := c.Args
	for _, operand := range operands {
		copied, err := c.copyOperand(operand)
		if err != nil {
			return seccomp.Args{}, err
		}
		args.Set(operand.Arg, copied)
	}
	return args, nil
}

func (c *Caller) copyOperand(operand seccomp.Operand) (uint64, error) {
	address := c.Args.Get(operand.Arg)
	switch {
	case operand.XattrName:
		return c.copyXattrName(address)
	case operand.SizeArg != seccomp.NoArg:
		return c.copyBytes(address, c.Args.Get(operand.SizeArg), operand.Pointers)
	default:
		return c.copyBytes(address, uint64(operand.Size), operand.Pointers)
	}
}

func (c *Caller) copyXattrName(address uint64) (uint64, error) {
	name, err := c.readString(address, maxXattrName)
	if errors.Is(err, unix.EFAULT) {
		return badAddress, nil
	}
	// A name that is too long is still too long when cut, and the kernel says so.
	if err != nil && !errors.Is(err, unix.ENAMETOOLONG) {
		return 0, err
	}
	return c.CString(name), nil
}

func (c *Caller) copyBytes(address, size uint64, pointers []seccomp.Pointer) (uint64, error) {
	if address == 0 {
		return 0, nil // NULL has a meaning of its own, such as "now" for times
	}
	if size == 0 || size > maxOperand {
		return badAddress, nil
	}
	buf := make([]byte, size)
	_, err := c.Read(address, buf)
	if errors.Is(err, unix.EFAULT) {
		return badAddress, nil
	}
	if err != nil {
		return 0, err
	}
	order := binary.NativeEndian
	for _, p := range pointers {
		if max(p.AddressAt+8, p.SizeAt+4) > len(buf) {
			break // the kernel refuses so short a struct, and follows no pointer in it
		}
		copied, err := c.copyBytes(order.Uint64(buf[p.AddressAt:]), uint64(order.Uint32(buf[p.SizeAt:])), nil)
		if err != nil {
			return 0, err
		}
		order.PutUint64(buf[p.AddressAt:], copied)
	}
	return c.addressOf(buf), nil
}

// CString returns the address of a NUL-terminated copy of s, for use as a
// syscall's argument until c is closed.
func (c *Caller) CString(s string) uint64 { return c.addressOf(append([]byte(s), 0)) }

// Copied returns the copy that an argument from CopyOperands points at, or nil.
func (c *Caller) Copied(address uint64) []byte {
	for _, buf := range c.buffers {
		if startOf(buf) == address {
			return buf
		}
	}
	return nil
}

// addressOf turns buf into a number. Storing buf in c first puts it on the heap,
// where it does not move, and keeps it from being collected.
func (c *Caller) addressOf(buf []byte) uint64 {
	c.buffers = append(c.buffers, buf)
	return startOf(buf)
}
