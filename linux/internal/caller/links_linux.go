package caller

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A linkTarget is where a symlink leads. Most lead to a text, which is resolved
// from start. A link such as /proc/PID/fd/N has none, and leads straight to a file.
type linkTarget struct {
	text  string
	start int
	file  int
}

// followLink follows the pinned symlink link, which is named base in dir.
func (c *Caller) followLink(dir int, base string, link int, last bool) (linkTarget, error) {
	const (
		noSymFollow   = 0x2000 // ST_NOSYMFOLLOW
		procRootInode = 1
	)
	var fs unix.Statfs_t
	if err := unix.Fstatfs(dir, &fs); err != nil {
		return linkTarget{}, err
	}
	inProc := fs.Type == unix.PROC_SUPER_MAGIC
	switch {
	case fs.Flags&noSymFollow != 0:
		return linkTarget{}, unix.ELOOP
	case inProc && InfoOf(dir).ID.Inode != procRootInode:
		file, err := c.followMagicLink(dir, base)
		return linkTarget{file: file}, err
	case inProc && base == "self":
		return linkTarget{text: strconv.Itoa(c.processID()), start: dir}, nil
	case inProc && base == "thread-self":
		return linkTarget{text: strconv.Itoa(c.processID()) + "/task/" + strconv.Itoa(c.dir.tid), start: dir}, nil
	case last && c.isProtectedSymlink(dir, base):
		return linkTarget{}, unix.EACCES
	}
	text, _ := readLink(link, "")
	if text == "" {
		return linkTarget{}, unix.ENOENT
	}
	if text[0] != '/' {
		return linkTarget{text: text, start: dir}, nil
	}
	root, err := c.pinLink("root")
	return linkTarget{text: text, start: root}, err
}

// isProtectedSymlink reports whether fs.protected_symlinks forbids following a
// link. The kernel checks that before it applies RESOLVE_NO_SYMLINKS.
func (c *Caller) isProtectedSymlink(dir int, base string) bool {
	how := unix.OpenHow{Flags: pinFile, Resolve: unix.RESOLVE_NO_SYMLINKS}
	_, err := c.Keep(unix.Openat2(dir, base, &how))
	return errors.Is(err, unix.EACCES)
}

// followMagicLink follows a link such as /proc/PID/fd/N. This process can see into
// processes that the caller cannot. So it takes nothing from itself, nor from a
// process whose mounts may be writable where the caller's are not. From any other
// it takes only files that are in a directory, where the grants apply.
func (c *Caller) followMagicLink(dir int, base string) (int, error) {
	owner := c.processOwning(dir)
	if owner == c.processID() {
		restore := c.RaiseCapabilities()
		defer restore()
		return c.Keep(unix.Openat(dir, base, pinFile, 0))
	}
	if owner == 0 || owner == os.Getpid() || !c.sharesMountsWith(owner) {
		return -1, ErrUnreadable
	}
	file, err := c.Keep(unix.Openat(dir, base, pinFile, 0))
	if err == nil && Anonymous(c.PathOf(file), InfoOf(file)) {
		return -1, ErrUnreadable
	}
	return file, err
}

// sharesMountsWith reports whether a process is known to be in the caller's mount namespace.
func (c *Caller) sharesMountsWith(pid int) bool {
	restore := c.RaiseCapabilities()
	defer restore()
	callers, _ := readLink(unix.AT_FDCWD, procPath(c.dir.tid, "ns/mnt"))
	theirs, _ := readLink(unix.AT_FDCWD, procPath(pid, "ns/mnt"))
	return callers != "" && callers == theirs
}

// processOwning returns the process under whose /proc directory dir lies, or 0.
func (c *Caller) processOwning(dir int) int {
	_, rest, _ := strings.Cut(c.PathOf(dir), "/proc/")
	number, _, _ := strings.Cut(rest, "/")
	tid, err := strconv.Atoi(number)
	if err != nil || !onProc(dir) {
		return 0
	}
	return processOf(tid)
}
