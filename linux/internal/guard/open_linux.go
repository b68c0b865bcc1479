package guard

import (
	"encoding/binary"
	"strconv"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// openCall is a call of the open family.
type openCall struct {
	dirfd, pathArg int
	flags          int
	mode           uint32
}

// decodeOpen decodes the members whose flags are in registers.
func (c *caller) decodeOpen() (openCall, bool) {
	switch c.Syscall() {
	case "open":
		return openCall{unix.AT_FDCWD, 0, c.int(1), uint32(c.Args[2])}, true
	case "openat":
		return openCall{c.int(0), 1, c.int(2), uint32(c.Args[3])}, true
	case "creat":
		return openCall{unix.AT_FDCWD, 0, unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, uint32(c.Args[1])}, true
	}
	return openCall{}, false
}

func (c *caller) decodeOpenat2() (openCall, bool) {
	var flags [8]byte
	_, err := c.read(c.Args[2], flags[:])
	return openCall{dirfd: c.int(0), pathArg: 1, flags: int(binary.NativeEndian.Uint64(flags[:]))}, err == nil
}

func (o openCall) has(flags int) bool { return o.flags&flags == flags }

func (o openCall) writes() bool { return o.has(unix.O_WRONLY) != o.has(unix.O_RDWR) }

func (o openCall) truncatesWithoutWriting() bool {
	return o.has(unix.O_TRUNC) && !o.has(unix.O_PATH) && !o.writes()
}

func (o openCall) locate(c *caller) (location, error) {
	n, err := c.readName(o.dirfd, o.pathArg, !o.has(unix.O_NOFOLLOW) && !o.has(unix.O_CREAT|unix.O_EXCL))
	if err != nil {
		return location{}, err
	}
	n.create = o.has(unix.O_CREAT)
	return c.walk(n)
}

// openTruncating performs an open that would empty a file without asking to
// write it, which Landlock below ABI 3 lets through.
func (g *Guard) openTruncating(c *caller) (int, error) {
	open, _ := c.decodeOpen()
	target, err := open.locate(c)
	var fd int
	if err == nil && target.file < 0 {
		fd, err = g.create(c, open, target)
	} else {
		fd, err = g.empty(c, open, target, err)
	}
	if err != nil {
		return 0, err
	}
	return c.listener.Give(&c.Notification, fd, uint32(open.flags&unix.O_CLOEXEC))
}

func (g *Guard) empty(c *caller, open openCall, target location, err error) (int, error) {
	if err == nil && open.has(unix.O_CREAT|unix.O_EXCL) {
		return -1, unix.EEXIST
	}
	if err := g.admit(c, core.OpTruncate, target, err); err != nil {
		return -1, err
	}
	switch infoOf(target.file).kind {
	case unix.S_IFIFO, unix.S_IFCHR, unix.S_IFBLK:
		return -1, errOpaque // opening one could block the guard, or reach the guard's terminal
	}
	return c.keep(unix.Open(ownLink(target.file), open.flags&^unix.O_NOFOLLOW|unix.O_CLOEXEC, 0))
}

func (g *Guard) create(c *caller, open openCall, target location) (int, error) {
	switch {
	case !open.has(unix.O_CREAT):
		return -1, unix.ENOENT
	case g.refusesEntry(c, core.OpCreate, target):
		return -1, errOutside
	}
	umask, err := strconv.ParseUint(readFields(int(c.TID), "status").get("Umask"), 8, 32)
	if err != nil || !c.listener.Pending(&c.Notification) {
		return -1, errOpaque
	}
	// O_EXCL: a file that has appeared since the check is not ours to empty.
	mode := open.mode &^ uint32(umask)
	fd, err := c.keep(unix.Openat(target.dir, target.base, open.flags|unix.O_EXCL|unix.O_CLOEXEC, mode))
	if err == nil {
		_ = unix.Fchmod(fd, mode) // undoes the guard's own umask, where the file system has modes
	}
	return fd, err
}
