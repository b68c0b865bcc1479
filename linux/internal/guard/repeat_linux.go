package guard

import (
	"errors"
	"strconv"
	"sync"

	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// noFile, in place of a pinned file, makes a call that can find nothing to change.
const noFile = -1

// repeat makes the caller's call on a pinned file. Every other argument is the
// caller's, so the kernel itself checks them and supplies the errno.
//
// It must reach that file and no other. So the caller's descriptor and path are
// always replaced, by the pinned descriptor or by its link in /proc/self/fd. The
// kernel follows such a link to the file itself, and stops there even if that is
// a symlink.
func (r *request) repeat(args seccomp.Args, file int) (int, error) {
	call := r.substitute(args)
	names := call.target
	if names.Path == seccomp.NoArg || names.NoFollow {
		return 0, caller.ErrUnreadable // the table has a call that substitute does not know
	}

	// Whether to follow a symlink was settled when the file was pinned.
	flags := call.args.Get(call.flags) &^ (unix.AT_SYMLINK_NOFOLLOW | unix.AT_EMPTY_PATH)
	takesPinnedFD := call.flags != seccomp.NoArg && (names.FDAlone == seccomp.Never || names.FDAlone == seccomp.IfPathIsNull)

	// Each case is the shortest way to the file that the call can take.
	var dir int
	var path string
	switch {
	case file == noFile:
		dir, path = noFile, ""
	case names.FD == seccomp.NoArg:
		path = caller.OwnLink(file)
	case takesPinnedFD:
		dir, path = file, ""
		flags |= unix.AT_EMPTY_PATH
	default:
		dir, path = r.OwnFDs(), strconv.Itoa(file)
	}

	call.args.Set(names.Path, r.CString(path))
	if names.FD != seccomp.NoArg {
		call.args.Set(names.FD, uint64(uint32(dir)))
	}
	if call.flags != seccomp.NoArg {
		call.args.Set(call.flags, flags)
	}
	return invoke(call.number, call.args)
}

// An ownCall is a syscall that the guard is about to make.
type ownCall struct {
	number uintptr
	args   seccomp.Args
	target seccomp.File
	flags  seccomp.Arg
}

// substitute returns a call with the same effect that takes a path and follows it.
// The forms for an open file refuse an O_PATH descriptor, and the forms for a
// symlink would act on the link in /proc.
func (r *request) substitute(args seccomp.Args) ownCall {
	byPath := seccomp.File{Path: seccomp.First}
	byAt := seccomp.File{FD: seccomp.First, Path: seccomp.Second}
	chmodAt := func(mode uint64) ownCall {
		if hasFchmodat2() {
			return ownCall{number: unix.SYS_FCHMODAT2, args: seccomp.Args{0, 0, mode}, target: byAt, flags: seccomp.Fourth}
		}
		return ownCall{number: unix.SYS_FCHMODAT, args: seccomp.Args{0, 0, mode}, target: byAt}
	}
	switch r.rule.Syscall {
	case "chmod", "fchmod":
		return chmodAt(args.Get(seccomp.Second))
	case "fchmodat":
		return chmodAt(args.Get(seccomp.Third))
	case "lchown", "fchown":
		uid, gid := args.Get(seccomp.Second), args.Get(seccomp.Third)
		return ownCall{number: unix.SYS_FCHOWNAT, args: seccomp.Args{0, 0, uid, gid}, target: byAt, flags: seccomp.Fifth}
	case "lsetxattr", "fsetxattr":
		return ownCall{number: unix.SYS_SETXATTR, args: args, target: byPath}
	case "lremovexattr", "fremovexattr":
		return ownCall{number: unix.SYS_REMOVEXATTR, args: args, target: byPath}
	default:
		return ownCall{number: r.call.Number(), args: args, target: r.rule.Target, flags: r.rule.Flags}
	}
}

// hasFchmodat2 is true from Linux 6.6, unless an outer filter hides the call.
// It takes a pinned descriptor, which saves a look in /proc.
var hasFchmodat2 = sync.OnceValue(func() bool {
	const everyFlag = 1<<32 - 1
	_, err := invoke(unix.SYS_FCHMODAT2, seccomp.Args{0, 0, 0, everyFlag})
	return errors.Is(err, unix.EINVAL)
})

// invoke makes a syscall. It tries again if one of this process's own signals
// interrupts it, since that is nothing to the caller.
func invoke(number uintptr, a seccomp.Args) (int, error) {
	for {
		result, _, errno := unix.Syscall6(number, uintptr(a[0]), uintptr(a[1]), uintptr(a[2]), uintptr(a[3]), uintptr(a[4]), uintptr(a[5]))
		if errno == 0 {
			return int(result), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}
