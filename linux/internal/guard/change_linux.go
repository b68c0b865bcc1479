package guard

import (
	"encoding/binary"
	"errors"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// change decides and performs a call such as chmod.
//
// The caller's memory is read once, into args and target. The decision and the
// change both use those, so the caller cannot show one thing and get another.
func (g *Guard) change(r *request) (int, error) {
	args, err := r.CopyOperands(r.rule.Memory)
	if err != nil {
		return 0, err
	}
	target, err := r.PinTarget(r.rule)
	if errors.Is(err, caller.ErrUnreadable) {
		return 0, err
	}
	if err != nil {
		return r.failLikeTheKernel(args, err)
	}

	allowed := g.Scope.Holds(r.Caller, target) || g.touchesWritableFile(r, args, target)
	if !allowed {
		return r.failLikeTheKernel(args, r.refuse(target.File))
	}
	if err := r.confirm(); err != nil {
		return 0, err
	}
	result, err := r.repeat(args, target.File)
	return result, g.asRefusalIfReadOnly(r, target.File, err)
}

// failLikeTheKernel returns err, unless the kernel would have ended the call before
// it looked for the file: for a bad flag, say, or because there is nothing to change.
// Making the call on no file at all shows whether it would.
func (r *request) failLikeTheKernel(args seccomp.Args, err error) (int, error) {
	result, early := r.repeat(args, noFile)
	lookedForTheFile := errors.Is(early, unix.ENOENT) || errors.Is(early, unix.EBADF)
	if lookedForTheFile {
		return 0, err
	}
	return result, early
}

// touchesWritableFile reports whether the call only sets the times of a device or
// an inherited output to the present, as "touch /dev/null" does. Whoever may write
// a file may do that. A time of the caller's choosing is a change of metadata.
func (g *Guard) touchesWritableFile(r *request, args seccomp.Args, target caller.Location) bool {
	if r.rule.Op != core.OpTimes || !r.setsOnlyThePresent(args) {
		return false
	}
	// Of a directory such as /dev/pts, only the files beneath it may be written.
	return !caller.InfoOf(target.File).IsDir() && g.DataOnly.Holds(r.Caller, target)
}

func (r *request) setsOnlyThePresent(args seccomp.Args) bool {
	address := args.Get(r.rule.Memory[0].Arg)
	if address == 0 {
		return true
	}
	// Only utimensat has another way to say "now".
	if r.rule.Syscall != "utimensat" {
		return false
	}
	var times [2]unix.Timespec
	if _, err := binary.Decode(r.Copied(address), binary.NativeEndian, &times); err != nil {
		return false
	}
	for _, t := range times {
		if t.Nsec != unix.UTIME_NOW && t.Nsec != unix.UTIME_OMIT {
			return false
		}
	}
	return true
}

// asRefusalIfReadOnly has a change to a protected path reported. Such a path lies
// in a grant, and the guard's call fails because it pinned the file on the
// caller's read-only mount.
func (g *Guard) asRefusalIfReadOnly(r *request, file int, err error) error {
	if g.ReadOnlyMounts && errors.Is(err, unix.EROFS) {
		return &refusedError{op: r.rule.Op, path: r.PathOf(file), errno: unix.EROFS}
	}
	return err
}

// ioctl decides and performs an ioctl, such as the one behind chattr.
func (g *Guard) ioctl(r *request) (int, error) {
	target, err := r.PinTarget(r.rule)
	if err != nil {
		return 0, err
	}
	args, err := r.CopyOperands(r.rule.Memory)
	if err != nil {
		return 0, err
	}
	if r.rule.AlwaysRefused || !g.Scope.Holds(r.Caller, target) {
		return 0, r.refuse(target.File)
	}
	if err := r.confirm(); err != nil {
		return 0, err
	}
	// An ioctl needs an open file. The caller has this one open already, so opening
	// it again gives it nothing, even if its mode no longer allows that.
	restore := r.RaiseCapabilities()
	fd, err := reopen(r.Caller, target.File)
	restore()
	if err != nil {
		return 0, err
	}
	args.Set(r.rule.Target.FD, uint64(fd))
	result, err := invoke(unix.SYS_IOCTL, args)
	return result, g.asRefusalIfReadOnly(r, target.File, err)
}

// reopen opens a pinned file or directory, in whichever way its mode allows.
// It leaves other types alone, since opening a device or a FIFO has effects.
func reopen(c *caller.Caller, file int) (int, error) {
	info := caller.InfoOf(file)
	if info.Type != unix.S_IFREG && !info.IsDir() {
		return -1, unix.ENOTTY
	}
	for _, mode := range []int{unix.O_RDONLY, unix.O_WRONLY} {
		fd, err := c.Keep(unix.Open(caller.OwnLink(file), mode|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
		if err == nil {
			return fd, nil
		}
	}
	return -1, caller.ErrUnreadable
}
