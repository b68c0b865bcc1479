//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// dice draw the arguments of guarded calls. A call has either an awkward target
// or one malformed argument: which of two faults wins differs between kernels.
type dice struct {
	*rand.Rand
	*yard
	malformed bool   // an argument of this call may still be malformed
	plain     bool   // this call's target is an ordinary file
	last      string // the latest call
}

func newDice(y *yard, seed int) *dice {
	return &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), yard: y}
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

// or returns good, or now and then one of bad.
func (d *dice) or(good any, bad ...any) any {
	if !d.malformed || d.IntN(3) > 0 {
		return good
	}
	d.malformed = false
	return pick(d, bad...)
}

func (d *dice) pointer(good any) any { return d.or(good, 0, 1, -4096) }

func (d *dice) path(followed bool) any {
	switch {
	case d.plain:
		return d.pointer("file")
	case followed && d.IntN(3) == 0:
		return pick(d, d.procLinks...) + strconv.Itoa(pick(d, d.fds...))
	}
	return pick(d, d.paths...)
}

func (d *dice) fd() any {
	if d.plain {
		return d.or(d.plainFD, closedFD, -1, d.plainFD|highBits)
	}
	return pick(d, d.fds...)
}

func (d *dice) dir() any {
	if d.plain || d.IntN(2) == 0 {
		return d.or(cwd, closedFD, -1, d.plainFD, cwd&(1<<32-1))
	}
	return pick(d, append([]int{closedFD}, d.dirs...)...)
}

// at draws a directory, a path and the flags that go with them.
func (d *dice) at() (dir, path any, flags int) {
	flags = pick(d, 0, 0, noFollow, emptyPath, emptyPath|noFollow)
	if flags&emptyPath != 0 && !d.plain && d.IntN(3) > 0 {
		return pick(d, d.fd(), d.fd(), d.dir()), "", flags
	}
	return d.dir(), d.path(flags&noFollow == 0), flags | d.or(0, unix.AT_REMOVEDIR, 1<<30, highBits).(int)
}

// Most modes leave the owner in, or an ordinary user's round would soon be all EACCES.
func (d *dice) mode() any {
	return d.IntN(1<<12) | pick(d, 0o700, 0o700, 0o700, 0o700, 0o500) | d.or(0, unix.S_IFDIR, highBits).(int)
}

func (d *dice) id() any {
	return d.or(pick(d, -1, -1, os.Getuid(), otherID, 0), 1<<32-1, highBits|otherID)
}

// times suit both timespec and timeval.
func (d *dice) times(special ...int) any {
	if d.IntN(5) == 0 {
		return 0
	}
	fraction := func() int {
		return d.or(pick(d, append(special, 0, d.IntN(1e6))...), -1, 1_000_000, 1_000_000_000).(int)
	}
	return d.pointer(longs(d.IntN(1e9), fraction(), pick(d, d.IntN(1e9), -5), fraction()))
}

func (d *dice) xattrName() any {
	name := pick(d, "user.a", "user.a", "user.b", "trusted.a", accessACL, defaultACL)
	return d.or(name, 0, 1, "", "user.", "unknown.a", "user."+strings.Repeat("n", 251))
}

// xattr draws a name, a value, its size and flags.
func (d *dice) xattr() []any {
	name, data := d.xattrName(), []byte(pick(d, "one", "another"))
	size := d.IntN(len(data) + 1)
	if name == accessACL || name == defaultACL {
		data, size = acl(), len(acl())
	}
	return []any{name, d.pointer(data), d.or(size, 1<<16+1, -1), d.or(pick(d, 0, 0, unix.XATTR_CREATE, unix.XATTR_REPLACE), 4)}
}

func (d *dice) openFlags() int {
	flags := unix.O_TRUNC | unix.O_NONBLOCK | pick(d, unix.O_RDONLY, unix.O_RDONLY, unix.O_ACCMODE, unix.O_WRONLY, unix.O_RDWR)
	for range 2 {
		flags |= pick(d, 0, 0, 0, unix.O_CLOEXEC, unix.O_CREAT, unix.O_CREAT|unix.O_EXCL, unix.O_NOFOLLOW, unix.O_APPEND, unix.O_PATH)
	}
	return flags | d.or(0, unix.O_DIRECTORY).(int)
}

func (d *dice) call(name string, nr int, args []any) (int, error) {
	d.last = name
	for _, arg := range args {
		if n, ok := arg.(int); ok {
			d.last += fmt.Sprintf(" %#x", n)
		} else {
			d.last += fmt.Sprintf(" %.120q", arg)
		}
	}
	return call(nr, args...)
}

func (d *dice) sys(name string, nr int, args ...any) error { return second(d.call(name, nr, args)) }

// open also notes what kind of descriptor came back.
func (d *dice) open(name string, nr int, args ...any) error {
	fd, err := d.call(name, nr, args)
	if err == nil {
		// The guard opens a pinned file through a link, so O_NOFOLLOW, spent by then, does not show.
		d.last += fmt.Sprintf(" = flags %#x, cloexec %d, mode %s,", must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0))&^unix.O_NOFOLLOW,
			must(unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)), inspect(procFD(fd), true).Mode)
	}
	return closing(fd, err)
}

func commonCalls(d *dice) []func() error {
	withXattr := func(name string, nr int, target any) error {
		return d.sys(name, nr, append([]any{target}, d.xattr()...)...)
	}
	attr := func() any { return d.pointer(append(longs(pick(d, 0, xflagNodump)), make([]byte, 56)...)) }
	return []func() error{
		func() error { return d.sys("fchmod", unix.SYS_FCHMOD, d.fd(), d.mode()) },
		func() error { return d.sys("fchmodat", unix.SYS_FCHMODAT, d.dir(), d.path(true), d.mode()) },
		func() error {
			dir, path, flags := d.at()
			return d.sys("fchmodat2", unix.SYS_FCHMODAT2, dir, path, d.mode(), flags)
		},
		func() error { return d.sys("fchown", unix.SYS_FCHOWN, d.fd(), d.id(), d.id()) },
		func() error {
			dir, path, flags := d.at()
			return d.sys("fchownat", unix.SYS_FCHOWNAT, dir, path, d.id(), d.id(), flags)
		},
		func() error {
			dir, path, flags := d.at()
			return d.sys("utimensat", unix.SYS_UTIMENSAT, dir, path, d.times(unix.UTIME_NOW, unix.UTIME_OMIT), flags)
		},
		func() error {
			return d.sys("utimensat", unix.SYS_UTIMENSAT, d.fd(), 0, d.times(unix.UTIME_NOW, unix.UTIME_OMIT), d.or(0, noFollow))
		},
		func() error { return withXattr("setxattr", unix.SYS_SETXATTR, d.path(true)) },
		func() error { return withXattr("lsetxattr", unix.SYS_LSETXATTR, d.path(false)) },
		func() error { return withXattr("fsetxattr", unix.SYS_FSETXATTR, d.fd()) },
		func() error {
			dir, path, flags := d.at()
			name, mode := d.xattrName(), pick(d, 0, unix.XATTR_CREATE)
			d.last = fmt.Sprintf("setxattrat %v %.120q %#x %q %d", dir, path, flags, name, mode)
			return setxattrat(dir, path, flags, name, acl(), mode)
		},
		func() error { return d.sys("removexattr", unix.SYS_REMOVEXATTR, d.path(true), d.xattrName()) },
		func() error { return d.sys("lremovexattr", unix.SYS_LREMOVEXATTR, d.path(false), d.xattrName()) },
		func() error { return d.sys("fremovexattr", unix.SYS_FREMOVEXATTR, d.fd(), d.xattrName()) },
		func() error {
			dir, path, flags := d.at()
			return d.sys("removexattrat", unix.SYS_REMOVEXATTRAT, dir, path, flags, d.xattrName())
		},
		func() error { return d.sys("ioctl", unix.SYS_IOCTL, d.fd(), iocFSSetXattr, attr()) },
		func() error {
			flags := longs(flagsOf(d.plainFD)^flagNodump, 0, 0, 0, 0)
			return d.sys("ioctl", unix.SYS_IOCTL, d.fd(), unix.FS_IOC_SETFLAGS|pick(d, 0, highBits), d.pointer(flags))
		},
		func() error {
			dir, path, flags := d.at()
			return d.sys("file_setattr", unix.SYS_FILE_SETATTR, dir, path, attr(), d.or(pick(d, 24, 64), 0, 8, 1<<20), flags)
		},
		func() error { return d.sys("truncate", unix.SYS_TRUNCATE, d.path(true), d.or(d.IntN(20), -1)) },
		func() error {
			flags := d.openFlags()
			// With these flags the last link is not followed.
			return d.open("openat", unix.SYS_OPENAT, d.dir(), d.path(flags&(unix.O_NOFOLLOW|unix.O_EXCL) == 0), flags, d.mode())
		},
	}
}
