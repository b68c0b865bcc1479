package conformance

import (
	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

const arch32 = "386"

// The 32-bit calls that i386 and Arm number differently.
const sys32Fchownat, sys32Fchmodat, sys32Utimensat, sys32Openat = 298, 306, 320, 295

// archWays are the calls that arm64 dropped, and their x32 twins.
func archWays() []way {
	const x32, x32Ioctl, asX32 = 1 << 30, 514, optional | unwatched | disabled
	timevals := longs(12e8, 0, 13e8, 0)
	return []way{
		{"old open O_WRONLY", core.OpWrite, follows, func(t *target) error { return closing(call(unix.SYS_OPEN, t.path, unix.O_WRONLY|unix.O_TRUNC)) }},
		{"old open O_TRUNC", core.OpTruncate, follows, func(t *target) error { return closing(call(unix.SYS_OPEN, t.path, unix.O_TRUNC)) }},
		{"creat", core.OpCreate, absent | follows, func(t *target) error { return closing(call(unix.SYS_CREAT, t.path, 0o644)) }},
		{"creat of a file that exists", core.OpWrite, follows, func(t *target) error { return closing(call(unix.SYS_CREAT, t.path, 0o644)) }},
		{"mknod", core.OpCreate, absent, func(t *target) error { return sys(unix.SYS_MKNOD, t.path, unix.S_IFIFO|0o644, 0) }},
		{"symlink", core.OpCreate, absent, func(t *target) error { return sys(unix.SYS_SYMLINK, "nowhere", t.path) }},
		{"mkdir", core.OpMkdir, absent, func(t *target) error { return sys(unix.SYS_MKDIR, t.path, 0o755) }},
		{"unlink", core.OpRemove, 0, func(t *target) error { return sys(unix.SYS_UNLINK, t.path) }},
		{"rmdir", core.OpRemove, directory, func(t *target) error { return sys(unix.SYS_RMDIR, t.path) }},
		{"rename", core.OpRename, 0, func(t *target) error { return sys(unix.SYS_RENAME, t.path, t.scratch) }},
		{"link", core.OpLink, 0, func(t *target) error { return sys(unix.SYS_LINK, t.path, t.scratch) }},
		{"chmod", core.OpChmod, follows, func(t *target) error { return sys(unix.SYS_CHMOD, t.path, newMode) }},
		{"chown", core.OpChown, follows, func(t *target) error { return sys(unix.SYS_CHOWN, t.path, -1, newGroup()) }},
		{"lchown", core.OpChown, symlink, func(t *target) error { return sys(unix.SYS_LCHOWN, t.path, -1, newGroup()) }},
		{"utime", core.OpTimes, follows, func(t *target) error { return sys(unix.SYS_UTIME, t.path, longs(12e8, 13e8)) }},
		{"utimes", core.OpTimes, follows, func(t *target) error { return sys(unix.SYS_UTIMES, t.path, timevals) }},
		{"futimesat", core.OpTimes, follows, func(t *target) error { return sys(unix.SYS_FUTIMESAT, t.dir(), t.name(), timevals) }},
		{"futimesat by descriptor", core.OpTimes, follows, func(t *target) error { return sys(unix.SYS_FUTIMESAT, t.fd(), 0, timevals) }},
		{"chmod with high bits in its number", core.OpChmod, follows | optional, func(t *target) error {
			return sys(unix.SYS_CHMOD|highBits, t.path, newMode)
		}},

		{"32-bit utime", core.OpTimes, compat | denied, func(t *target) error { return sys32(30, t.path, 0) }},
		{"x32 chmod", core.OpChmod, asX32, func(t *target) error { return sys(x32|unix.SYS_CHMOD, t.path, newMode) }},
		{"x32 chown", core.OpChown, asX32, func(t *target) error { return sys(x32|unix.SYS_CHOWN, t.path, -1, newGroup()) }},
		{"x32 utimensat", core.OpTimes, asX32, func(t *target) error { return sys(x32|unix.SYS_UTIMENSAT, cwd, t.path, 0, 0) }},
		{"x32 truncate", core.OpTruncate, asX32, func(t *target) error { return sys(x32|unix.SYS_TRUNCATE, t.path, 1) }},
		{"x32 unlink", core.OpRemove, asX32, func(t *target) error { return sys(x32|unix.SYS_UNLINK, t.path) }},
		{"x32 ioctl", core.OpFlags, asX32, func(t *target) error { return sys(x32|x32Ioctl, t.fd(), iocFSSetXattr, fsxattr) }},
	}
}

func archCalls(d *dice) []func() error {
	return []func() error{
		func() error { return d.sys("chmod", unix.SYS_CHMOD, d.path(true), d.mode()) },
		func() error { return d.sys("chown", unix.SYS_CHOWN, d.path(true), d.id(), d.id()) },
		func() error { return d.sys("lchown", unix.SYS_LCHOWN, d.path(false), d.id(), d.id()) },
		func() error {
			return d.sys("utime", unix.SYS_UTIME, d.path(true), d.pointer(longs(d.IntN(1e9), -d.IntN(1e9))))
		},
		func() error { return d.sys("utimes", unix.SYS_UTIMES, d.path(true), d.times()) },
		func() error { return d.sys("futimesat", unix.SYS_FUTIMESAT, d.dir(), d.path(true), d.times()) },
		func() error { return d.sys("futimesat", unix.SYS_FUTIMESAT, d.fd(), 0, d.times()) },
		func() error { return d.open("open", unix.SYS_OPEN, d.path(false), d.openFlags(), d.mode()) },
	}
}
