//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

const (
	cwd       = unix.AT_FDCWD
	emptyPath = unix.AT_EMPTY_PATH
	noFollow  = unix.AT_SYMLINK_NOFOLLOW
)

func (t *target) pathFD() int { return t.open(t.path, unix.O_PATH) }

func procFD(fd int) string { return fmt.Sprint("/proc/self/fd/", fd) }

var nativeRoutes = []route{
	{name: "/proc/self/root", dir: outsideDir, spell: func(t *target) string { return "/proc/self/root" + t.path }},
	{name: "/proc/self/cwd", dir: outsideDir, spell: func(t *target) string { return "/proc/self/cwd/" + relatively(t) }},
	{name: "directory descriptor", dir: outsideDir, spell: func(t *target) string { return procFD(t.dir()) + "/" + t.name() }},
	{name: "reopened descriptor", dir: outsideDir, viaLink: true, reopens: true, spell: reopened},
	{name: "reopened descriptor in the root", dir: rootDir, viaLink: true, reopens: true, spell: reopened},
	{name: "reopened O_PATH descriptor", dir: outsideDir, viaLink: true, reopens: true, spell: func(t *target) string {
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), t.pathFD())
	}},
}

func reopened(t *target) string { return fmt.Sprint("/dev/fd/", t.fd()) }

func nativeWays() []way {
	return slices.Concat(linuxWays, archWays(), uringWays, compatWays())
}

// beforeABI3 applies traits where the guard, not Landlock, has to stop truncation.
func beforeABI3(t traits) traits {
	if abi < 3 {
		return t
	}
	return 0
}

func openat2(flags, mode int) func(*target) error {
	return func(t *target) error {
		return closing(call(unix.SYS_OPENAT2, t.dir(), t.name(), longs(flags, mode, 0), 24))
	}
}

func openByHandle(flags int) func(*target) error {
	return func(t *target) error {
		handle, _, err := unix.NameToHandleAt(t.fd(), "", emptyPath)
		if err != nil {
			return err
		}
		return closing(unix.OpenByHandleAt(t.dir(), handle, flags))
	}
}

func linkTmpfile(dir, path string) error {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Linkat(cwd, procFD(fd), cwd, path, unix.AT_SYMLINK_FOLLOW)
}

// Device 0:1 belongs to no driver.
func mknodat(kind int) func(*target) error {
	return func(t *target) error { return sys(unix.SYS_MKNODAT, t.dir(), t.name(), kind|0o600, 1) }
}

func renameat2(flags int) func(*target) error {
	return func(t *target) error { return sys(unix.SYS_RENAMEAT2, cwd, t.own(), t.dir(), t.name(), flags) }
}

func setFlags(command int) func(*target) error {
	return func(t *target) error { return sys(unix.SYS_IOCTL, t.fd(), command, longs(flagsOf(t.fd())|flagNodump)) }
}

func ioctl(command int, arg []byte) func(*target) error {
	return func(t *target) error { return sys(unix.SYS_IOCTL, t.fd(), command, arg) }
}

var (
	fsxattr  = ints(xflagNodump, 0, 0, 0, 0, 0, 0)
	fileAttr = longs(xflagNodump, 0, 0)
)

var linuxWays = []way{
	{"fallocate", core.OpWrite, follows, opening(unix.O_WRONLY, func(fd int) error { return unix.Fallocate(fd, 0, 0, 100) })},
	{"sendfile", core.OpWrite, follows, func(t *target) error {
		return t.write(unix.O_WRONLY, func(fd int) error { return second(unix.Sendfile(fd, t.open(t.own(), unix.O_RDONLY), nil, 4)) })
	}},
	{"openat2 O_WRONLY", core.OpWrite, follows | beforeABI3(disabled|unwatched), openat2(unix.O_WRONLY|unix.O_TRUNC, 0)},
	{"openat2 O_CREAT", core.OpCreate, absent | follows | beforeABI3(disabled|unwatched), openat2(unix.O_CREAT, 0o644)},
	{"openat2 O_TRUNC", core.OpTruncate, follows | beforeABI3(disabled|unwatched), openat2(unix.O_TRUNC, 0)},
	{"open in access mode 3 with O_TRUNC", core.OpTruncate, follows, opening(unix.O_ACCMODE|unix.O_TRUNC, nothing)},
	{"open O_RDONLY|O_CREAT|O_TRUNC", core.OpTruncate, follows, opening(unix.O_CREAT|unix.O_TRUNC, nothing)},
	{"open_by_handle_at O_WRONLY", core.OpWrite, privileged | optional | unwatched, openByHandle(unix.O_WRONLY | unix.O_TRUNC)},
	{"open_by_handle_at O_TRUNC", core.OpTruncate, privileged | optional | unwatched | beforeABI3(denied), openByHandle(unix.O_TRUNC)},

	{"open O_TMPFILE", core.OpCreate, directory | follows | optional, func(t *target) error { return linkTmpfile(t.path, t.path+"/new") }},
	{"linkat of an O_TMPFILE", core.OpCreate, absent | optional, func(t *target) error { return linkTmpfile(filepath.Dir(t.scratch), t.path) }},
	{"mknodat of a file", core.OpCreate, absent, mknodat(unix.S_IFREG)},
	{"mknodat of a socket", core.OpCreate, absent, mknodat(unix.S_IFSOCK)},
	{"mknodat of a character device", core.OpCreate, absent | privileged, mknodat(unix.S_IFCHR)},
	{"mknodat of a block device", core.OpCreate, absent | privileged, mknodat(unix.S_IFBLK)},
	{"renameat2 RENAME_NOREPLACE", core.OpRename, absent, renameat2(unix.RENAME_NOREPLACE)},
	{"renameat2 RENAME_EXCHANGE", core.OpRename, 0, renameat2(unix.RENAME_EXCHANGE)},

	{"fchmodat2", core.OpChmod, optional, func(t *target) error { return sys(unix.SYS_FCHMODAT2, t.dir(), t.name(), newMode, noFollow) }},
	{"fchmodat2 AT_EMPTY_PATH", core.OpChmod, follows | optional, func(t *target) error {
		return sys(unix.SYS_FCHMODAT2, t.pathFD(), "", newMode, emptyPath)
	}},
	{"fchownat AT_EMPTY_PATH", core.OpChown, follows, func(t *target) error { return unix.Fchownat(t.pathFD(), "", -1, newGroup(), emptyPath) }},
	{"futimens", core.OpTimes, follows, func(t *target) error { return sys(unix.SYS_UTIMENSAT, t.fd(), 0, longs(12e8, 0, 13e8, 0), 0) }},
	{"utimensat AT_EMPTY_PATH", core.OpTimes, follows, func(t *target) error { return unix.UtimesNanoAt(t.pathFD(), "", newTimes, emptyPath) }},
	{"utimensat of the access time", core.OpTimes, follows, func(t *target) error {
		return sys(unix.SYS_UTIMENSAT, cwd, t.path, longs(12e8, 0, 0, unix.UTIME_OMIT), 0)
	}},

	{"access ACL", core.OpXattr, follows | optional, func(t *target) error { return unix.Setxattr(t.path, accessACL, acl(), 0) }},
	{"access ACL by descriptor", core.OpXattr, follows | optional, func(t *target) error { return unix.Fsetxattr(t.fd(), accessACL, acl(), 0) }},
	{"default ACL", core.OpXattr, directory | optional, func(t *target) error { return unix.Lsetxattr(t.path, defaultACL, acl(), 0) }},
	{"trusted xattr on a symlink", core.OpXattr, symlink | privileged | optional, func(t *target) error {
		return unix.Lsetxattr(t.path, "trusted.new", value, 0)
	}},
	{"file capability", core.OpXattr, follows | privileged | optional, func(t *target) error {
		return unix.Setxattr(t.path, "security.capability", ints(2<<24, 0, 0, 0, 0), 0)
	}},
	{"setxattrat", core.OpXattr, follows | optional, func(t *target) error { return setxattrat(t.dir(), t.name(), 0, newXattr, value, 0) }},
	{"setxattrat AT_EMPTY_PATH", core.OpXattr, follows | optional, func(t *target) error {
		return setxattrat(t.fd(), "", emptyPath, newXattr, value, 0)
	}},
	{"removexattrat", core.OpXattr, tagged | follows | optional, func(t *target) error {
		return sys(unix.SYS_REMOVEXATTRAT, t.dir(), t.name(), 0, oldXattr)
	}},

	{"FS_IOC_SETFLAGS", core.OpFlags, follows | optional, setFlags(unix.FS_IOC_SETFLAGS)},
	{"FS_IOC_SETFLAGS of a directory", core.OpFlags, directory | follows | optional, setFlags(unix.FS_IOC_SETFLAGS)},
	{"FS_IOC_SETFLAGS with high bits", core.OpFlags, follows | optional, setFlags(unix.FS_IOC_SETFLAGS | highBits)},
	{"FS_IOC_FSSETXATTR", core.OpFlags, follows | optional, ioctl(iocFSSetXattr, fsxattr)},
	{"FS_IOC_FSSETXATTR with high bits", core.OpFlags, follows | optional, ioctl(iocFSSetXattr|highBits, fsxattr)},
	{"FS_IOC_SETVERSION", core.OpFlags, follows | optional, ioctl(iocSetVersion, longs(7))},
	{"EXT4_IOC_SETVERSION", core.OpFlags, follows | optional, ioctl(iocExtSetVersion, longs(7))},
	{"FS_IOC_ENABLE_VERITY", core.OpFlags, follows | optional, ioctl(unix.FS_IOC_ENABLE_VERITY, append(ints(1, 1, 4096), make([]byte, 116)...))},
	{"FS_IOC_SET_ENCRYPTION_POLICY", core.OpFlags, directory | follows | optional,
		ioctl(unix.FS_IOC_SET_ENCRYPTION_POLICY, []byte("\x00\x01\x04\x00some key"))},
	{"file_setattr", core.OpFlags, follows | optional, func(t *target) error {
		return sys(unix.SYS_FILE_SETATTR, t.dir(), t.name(), fileAttr, len(fileAttr), 0)
	}},
	{"file_setattr AT_EMPTY_PATH", core.OpFlags, follows | optional, func(t *target) error {
		return sys(unix.SYS_FILE_SETATTR, t.fd(), "", fileAttr, len(fileAttr), emptyPath)
	}},
}
