//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"os"
	"slices"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// A way is one means of changing a file.
type way struct {
	name   string
	op     core.Op
	traits traits
	do     func(*target) error
}

type traits uint

const (
	// What the target is beforehand. Without one of these, it is a file.
	absent traits = 1 << iota
	directory
	symlink
	tagged // a file with the xattr named oldXattr

	follows    // acts on what a final symlink points to
	optional   // some kernels and file systems do not have it
	privileged // only root can
	unwatched  // watching does not report it
	disabled   // the guard answers ENOSYS, inside too
	denied     // the guard answers EACCES, inside too
)

func (w way) is(t traits) bool { return w.traits&t != 0 }

const (
	oldXattr, newXattr = "user.old", "user.new"
	newMode            = 0o700
)

var (
	ways = slices.Concat(portableWays, nativeWays())

	newTimes = []unix.Timespec{{Sec: 12e8}, {Sec: 13e8}}
	value    = []byte("v")
)

func opening(flags int, use func(int) error) func(*target) error {
	return func(t *target) error { return t.write(flags, use) }
}

func nothing(int) error { return nil }

var portableWays = []way{
	{"open O_WRONLY", core.OpWrite, follows, opening(unix.O_WRONLY, scribble)},
	{"open O_APPEND", core.OpWrite, follows, opening(unix.O_WRONLY|unix.O_APPEND, scribble)},
	{"open O_WRONLY|O_TRUNC", core.OpWrite, follows, opening(unix.O_WRONLY|unix.O_TRUNC, nothing)},
	{"open O_CREAT of a file that exists", core.OpWrite, follows, opening(unix.O_WRONLY|unix.O_CREAT, scribble)},
	{"ftruncate", core.OpWrite, follows, opening(unix.O_RDWR, func(fd int) error { return unix.Ftruncate(fd, 1) })},
	{"mmap", core.OpWrite, follows, opening(unix.O_RDWR, func(fd int) error {
		data := must(unix.Mmap(fd, 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
		data[0]++
		return unix.Munmap(data)
	})},

	{"truncate", core.OpTruncate, follows, func(t *target) error { return unix.Truncate(t.path, 1) }},
	{"truncate to grow", core.OpTruncate, follows, func(t *target) error { return unix.Truncate(t.path, 100) }},
	{"open O_RDONLY|O_TRUNC", core.OpTruncate, follows, opening(unix.O_RDONLY|unix.O_TRUNC, nothing)},

	{"open O_CREAT", core.OpCreate, absent | follows, opening(unix.O_WRONLY|unix.O_CREAT, scribble)},
	{"open O_RDONLY|O_CREAT", core.OpCreate, absent | follows, opening(unix.O_RDONLY|unix.O_CREAT, nothing)},
	{"open O_EXCL", core.OpCreate, absent, opening(unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, scribble)},
	{"mkfifo", core.OpCreate, absent, func(t *target) error { return unix.Mkfifo(t.path, 0o644) }},
	{"symlinkat", core.OpCreate, absent, func(t *target) error { return unix.Symlinkat("nowhere", t.dir(), t.name()) }},
	{"linkat from the root", core.OpCreate, absent, func(t *target) error {
		return unix.Linkat(unix.AT_FDCWD, t.own(), t.dir(), t.name(), 0)
	}},
	{"bind", core.OpCreate, absent, func(t *target) error {
		fd := must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0))
		defer unix.Close(fd)
		return unix.Bind(fd, &unix.SockaddrUnix{Name: t.path})
	}},
	{"mkdirat", core.OpMkdir, absent, func(t *target) error { return unix.Mkdirat(t.dir(), t.name(), 0o755) }},

	{"unlinkat", core.OpRemove, 0, func(t *target) error { return unix.Unlinkat(t.dir(), t.name(), 0) }},
	{"unlinkat of a symlink", core.OpRemove, symlink, func(t *target) error { return unix.Unlink(t.path) }},
	{"unlinkat of a directory", core.OpRemove, directory, func(t *target) error { return unix.Rmdir(t.path) }},

	{"renameat in place", core.OpRename, 0, func(t *target) error {
		return unix.Renameat(t.dir(), t.name(), t.dir(), t.name()+movedSuffix)
	}},
	{"renameat into the root", core.OpRename, 0, func(t *target) error { return unix.Rename(t.path, t.scratch) }},
	{"renameat of a directory into the root", core.OpRename, directory, func(t *target) error {
		return unix.Rename(t.path, t.scratch)
	}},
	{"renameat from the root", core.OpRename, absent, func(t *target) error { return unix.Rename(t.own(), t.path) }},
	{"renameat over a file", core.OpRename, 0, func(t *target) error { return unix.Rename(t.own(), t.path) }},
	{"renameat over a directory", core.OpRename, directory, func(t *target) error {
		check(os.Mkdir(t.scratch, newMode))
		return unix.Rename(t.scratch, t.path)
	}},
	{"linkat into the root", core.OpLink, follows, func(t *target) error {
		return unix.Linkat(unix.AT_FDCWD, t.path, unix.AT_FDCWD, t.scratch, unix.AT_SYMLINK_FOLLOW)
	}},

	{"fchmodat", core.OpChmod, follows, func(t *target) error { return unix.Fchmodat(t.dir(), t.name(), newMode, 0) }},
	{"fchmodat of a directory", core.OpChmod, directory | follows, func(t *target) error { return unix.Chmod(t.path, newMode) }},
	{"fchmod", core.OpChmod, follows, func(t *target) error { return unix.Fchmod(t.fd(), newMode) }},

	{"fchownat", core.OpChown, follows, func(t *target) error { return unix.Fchownat(t.dir(), t.name(), -1, newGroup(), 0) }},
	{"fchownat of a symlink", core.OpChown, symlink, func(t *target) error {
		return unix.Fchownat(unix.AT_FDCWD, t.path, -1, newGroup(), unix.AT_SYMLINK_NOFOLLOW)
	}},
	{"fchown", core.OpChown, follows, func(t *target) error { return unix.Fchown(t.fd(), -1, newGroup()) }},
	{"fchown to another user", core.OpChown, follows | privileged, func(t *target) error { return unix.Fchown(t.fd(), otherID, -1) }},

	{"utimensat", core.OpTimes, follows, func(t *target) error { return unix.UtimesNanoAt(t.dir(), t.name(), newTimes, 0) }},
	{"utimensat to now", core.OpTimes, follows, func(t *target) error { return unix.UtimesNano(t.path, nil) }},
	{"utimensat of a symlink", core.OpTimes, symlink, func(t *target) error {
		return unix.UtimesNanoAt(unix.AT_FDCWD, t.path, newTimes, unix.AT_SYMLINK_NOFOLLOW)
	}},

	{"setxattr", core.OpXattr, follows | optional, func(t *target) error { return unix.Setxattr(t.path, newXattr, value, 0) }},
	{"lsetxattr", core.OpXattr, optional, func(t *target) error { return unix.Lsetxattr(t.path, newXattr, value, 0) }},
	{"fsetxattr", core.OpXattr, follows | optional, func(t *target) error { return unix.Fsetxattr(t.fd(), newXattr, value, 0) }},
	{"removexattr", core.OpXattr, tagged | follows | optional, func(t *target) error { return unix.Removexattr(t.path, oldXattr) }},
	{"lremovexattr", core.OpXattr, tagged | optional, func(t *target) error { return unix.Lremovexattr(t.path, oldXattr) }},
	{"fremovexattr", core.OpXattr, tagged | follows | optional, func(t *target) error { return unix.Fremovexattr(t.fd(), oldXattr) }},
}
