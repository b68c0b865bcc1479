package guard

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"
	"sync"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// change performs a call from the calls table.
func (g *Guard) change(c *caller) (int, error) {
	call, ok := calls[c.Syscall()]
	if !ok {
		return 0, errOpaque
	}
	args := c.Args
	var target location
	err := c.copyOperands(&args, call.memory...)
	if err == nil {
		target, err = c.pinTarget(call)
	}
	if err = g.admit(c, call.op, target, err); err == nil {
		return c.repeat(call, args, target.file)
	}
	if errors.Is(err, errOpaque) {
		return 0, err
	}
	// The kernel checks some arguments before it looks for the file. Repeating the
	// call on no file at all shows whether one of those would have ended it.
	if result, early := c.repeat(call, args, -1); !errors.Is(early, unix.ENOENT) && !errors.Is(early, unix.EBADF) {
		c.refusal = nil
		return result, early
	}
	return 0, err
}

func (c *caller) pinTarget(call call) (location, error) {
	if call.form == byFD {
		return pinned(c.pinOpenFile(c.int(0)))
	}
	if call.form != byAt {
		n, err := c.readName(unix.AT_FDCWD, 0, call.form == byPath)
		if err != nil {
			return location{}, err
		}
		return c.pin(n)
	}

	dirfd, null, flags := c.int(0), c.Args[1] == 0, 0
	if call.flags != 0 {
		flags = c.int(call.flags)
	}
	if call.descriptor == onNullPath && null && dirfd != unix.AT_FDCWD {
		if flags != 0 {
			return location{}, unix.EINVAL
		}
		return pinned(c.pinOpenFile(dirfd))
	}
	emptyAllowed := flags&unix.AT_EMPTY_PATH != 0
	n, err := c.readName(dirfd, 1, flags&unix.AT_SYMLINK_NOFOLLOW == 0)
	switch nullIsEmpty := null && emptyAllowed && call.descriptor >= onEmpty; {
	case err != nil && !nullIsEmpty:
		return location{}, err
	case n.path != "" || !emptyAllowed:
		return c.pin(n)
	case call.descriptor == onEmptyEvenCwd, call.descriptor == onEmpty && dirfd != unix.AT_FDCWD:
		return pinned(c.pinOpenFile(dirfd))
	}
	return pinned(c.pinDescriptor(dirfd))
}

// repeat makes the call on a pinned file, or with -1, on none.
func (c *caller) repeat(call call, args [6]uint64, file int) (int, error) {
	number := cmp.Or(call.sibling, c.Number())
	if call.siblingIsAt {
		args = [6]uint64{2: args[1], 3: args[2]}
	}
	if number == unix.SYS_FCHMODAT && hasFchmodat2() {
		number, call.flags, args[3] = unix.SYS_FCHMODAT2, 3, 0
	}
	if call.flags != 0 {
		args[call.flags] &^= unix.AT_SYMLINK_NOFOLLOW | unix.AT_EMPTY_PATH
	}
	// Each form is the shortest way to the file that the call can take.
	at, dir, path := call.siblingIsAt || call.form == byAt, file, ""
	switch {
	case file < 0:
	case !at:
		path = ownLink(file)
	case call.flags != 0 && call.descriptor < onEmpty:
		args[call.flags] |= unix.AT_EMPTY_PATH
	default:
		dir, path = c.own, strconv.Itoa(file)
	}
	if target := c.pointer(append([]byte(path), 0)); at {
		args[0], args[1] = uint64(uint32(dir)), target
	} else {
		args[0] = target
	}
	return invoke(number, args)
}

// hasFchmodat2 is true from Linux 6.6, unless an outer filter hides the call.
var hasFchmodat2 = sync.OnceValue(func() bool {
	const everyFlag = 1<<32 - 1
	_, err := invoke(unix.SYS_FCHMODAT2, [6]uint64{3: everyFlag})
	return errors.Is(err, unix.EINVAL)
})

func (g *Guard) ioctl(c *caller) (int, error) {
	args := c.Args
	target, err := pinned(c.pinOpenFile(c.int(0)))
	operand, known := ioctlOperands[uint32(args[1])]
	if err == nil && !known {
		c.refuse(core.OpFlags, c.pathOf(target.file))
		return 0, errOpaque
	}
	if err == nil {
		err = c.copyOperands(&args, operand)
	}
	if err := g.admit(c, core.OpFlags, target, err); err != nil {
		return 0, err
	}
	// The caller has the file open already, so opening it again gives it nothing.
	restore := c.disguise.lift()
	fd, err := c.reopen(target.file)
	restore()
	if err != nil {
		return 0, err
	}
	args[0] = uint64(fd)
	return invoke(unix.SYS_IOCTL, args)
}

const (
	maxOperand   = 64 << 10 // XATTR_SIZE_MAX; the kernel refuses more without reading it
	maxXattrName = 256      // XATTR_NAME_MAX and a NUL
	badAddress   = 1        // makes the kernel answer EFAULT at the point where it would have
)

// copyOperands points args at the guard's own copies of the caller's memory.
func (c *caller) copyOperands(args *[6]uint64, operands ...operand) (err error) {
	for _, o := range operands {
		switch address := args[o.arg]; {
		case o.size != 0:
			args[o.arg], err = c.copyIn(address, uint64(o.size), o.inner)
		case o.sizeArg != 0:
			args[o.arg], err = c.copyIn(address, args[o.sizeArg], o.inner)
		default:
			args[o.arg], err = c.copyName(address)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *caller) copyName(address uint64) (uint64, error) {
	text, err := c.readString(address, maxXattrName)
	if err == nil || errors.Is(err, unix.ENAMETOOLONG) {
		return c.pointer(append([]byte(text), 0)), nil
	}
	return unreadable(err)
}

func (c *caller) copyIn(address, size uint64, inner []innerPointer) (uint64, error) {
	if address == 0 {
		return 0, nil
	}
	if size == 0 || size > maxOperand {
		return badAddress, nil
	}
	buf := make([]byte, size)
	if _, err := c.read(address, buf); err != nil {
		return unreadable(err)
	}
	order := binary.NativeEndian
	for _, p := range inner {
		if max(p.pointerAt+8, p.sizeAt+4) > len(buf) {
			break // the kernel refuses so short a struct
		}
		copied, err := c.copyIn(order.Uint64(buf[p.pointerAt:]), uint64(order.Uint32(buf[p.sizeAt:])), nil)
		if err != nil {
			return 0, err
		}
		order.PutUint64(buf[p.pointerAt:], copied)
	}
	return c.pointer(buf), nil
}

func unreadable(err error) (uint64, error) {
	if errors.Is(err, unix.EFAULT) {
		return badAddress, nil
	}
	return 0, err
}
