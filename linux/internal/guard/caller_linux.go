package guard

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A caller is a thread that waits in a trapped call. It owns every descriptor
// and buffer that the guard takes on its behalf, until release.
type caller struct {
	seccomp.Notification
	listener seccomp.Listener
	*procDirs

	disguise *disguise // nil while the guard acts as itself
	tgid     int
	fds      []int
	buffers  [][]byte
	refusal  *core.Refusal
}

func (c *caller) release() {
	for _, fd := range c.fds {
		_ = unix.Close(fd)
	}
}

func (c *caller) keep(fd int, err error) (int, error) {
	if err == nil {
		c.fds = append(c.fds, fd)
	}
	return fd, err
}

func (c *caller) refuse(op core.Op, path string) { c.refusal = &core.Refusal{Op: op, Path: path} }

// int returns an argument that the kernel reads as a C int.
func (c *caller) int(arg int) int { return int(int32(c.Args[arg])) }

// read fills buf from the caller's memory as far as that is mapped.
func (c *caller) read(address uint64, buf []byte) (int, error) {
	defer c.disguise.lift()()
	n, err := readMemory(int(c.TID), uintptr(address), buf)
	if err != nil && !errors.Is(err, unix.EFAULT) {
		return 0, errOpaque
	}
	if n < len(buf) {
		return max(n, 0), unix.EFAULT
	}
	return n, nil
}

// readString reads a C string. One that does not end within limit bytes comes
// back cut short, with ENAMETOOLONG.
func (c *caller) readString(address uint64, limit int) (string, error) {
	// Most strings are short, and each page that is read has a price.
	for size := min(256, limit); ; size = limit {
		buf := make([]byte, size)
		n, err := c.read(address, buf)
		if end := bytes.IndexByte(buf[:n], 0); end >= 0 {
			return string(buf[:end]), nil
		}
		if err != nil {
			return "", err
		}
		if size == limit {
			return string(buf), unix.ENAMETOOLONG
		}
	}
}

// pinLink pins what a link in the caller's /proc directory refers to.
func (c *caller) pinLink(entry string) (int, error) {
	defer c.disguise.lift()()
	var fd int
	err := c.look(entry, func(dir int, name string) (err error) {
		fd, err = c.keep(unix.Openat(dir, name, unix.O_PATH|unix.O_CLOEXEC, 0))
		return err
	})
	switch {
	case errors.Is(err, unix.ENOENT):
		return -1, unix.EBADF
	case err != nil:
		return -1, errOpaque
	}
	return fd, nil
}

// pinDescriptor pins the file behind a dirfd argument.
func (c *caller) pinDescriptor(fd int) (int, error) {
	if fd == unix.AT_FDCWD {
		return c.pinLink("cwd")
	}
	return c.pinLink("fd/" + strconv.Itoa(fd))
}

// pinOpenFile pins the file behind an argument that may not be an O_PATH descriptor.
func (c *caller) pinOpenFile(fd int) (int, error) {
	number := strconv.Itoa(fd)
	file, err := c.pinLink("fd/" + number)
	if err != nil {
		return -1, err
	}
	defer c.disguise.lift()()
	// The link's mode shows the access mode, and is far cheaper than fdinfo.
	var link unix.Stat_t
	err = c.look("fd/"+number, func(dir int, name string) error { return unix.Fstatat(dir, name, &link, unix.AT_SYMLINK_NOFOLLOW) })
	if err == nil && link.Mode&0o600 != 0 {
		return file, nil
	}
	if flags, err := strconv.ParseUint(readFields(int(c.TID), "fdinfo/"+number).get("flags"), 8, 32); err != nil || flags&unix.O_PATH != 0 {
		return -1, unix.EBADF
	}
	return file, nil
}

func (c *caller) processID() int {
	if c.tgid == 0 {
		c.tgid = processOf(int(c.TID))
	}
	return c.tgid
}

func (c *caller) process() (pid int, name string) {
	comm, _ := os.ReadFile(procPath(c.processID(), "comm"))
	return c.processID(), strings.TrimSuffix(string(comm), "\n")
}

// processOf returns the process that a thread belongs to, or 0.
func processOf(tid int) int {
	if errors.Is(unix.Tgkill(tid, tid, 0), unix.ESRCH) { // not the leader
		tid, _ = strconv.Atoi(readFields(tid, "status").get("Tgid"))
	}
	return tid
}
