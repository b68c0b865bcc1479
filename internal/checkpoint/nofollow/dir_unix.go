//go:build linux || darwin

package nofollow

import (
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Reach opens the directory at an absolute path, and fails if any part of the
// path is a symlink. The result serves for everything but Names.
func Reach(path string) (Dir, error) { return descend(path, false) }

// MakeAll creates the directories that are missing on an absolute path.
func MakeAll(path string) error {
	dir, err := descend(path, true)
	if err != nil {
		return err
	}
	return dir.Close()
}

func descend(path string, create bool) (Dir, error) {
	fd, err := openat(unix.AT_FDCWD, "/", searchOnly|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" {
			continue
		}
		if create {
			_ = unix.Mkdirat(fd, name, 0o777) // if this matters, the open fails
		}
		next, err := openat(fd, name, searchOnly|unix.O_DIRECTORY)
		unix.Close(fd)
		if err != nil {
			return nil, err
		}
		fd = next
	}
	return directory(fd), nil
}

func openat(dir int, name string, flags int) (fd int, err error) {
	err = uninterrupted(func() error {
		fd, err = unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
		return err
	})
	return fd, err
}

// uninterrupted repeats a call that a signal cut short, as happens on network
// and FUSE file systems.
func uninterrupted(call func() error) error {
	for {
		err := call()
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// A directory is a descriptor.
type directory int

func (d directory) Names() ([]string, error) {
	_, err := unix.Seek(int(d), 0, io.SeekStart)
	if err != nil {
		return nil, err
	}
	duplicate, err := unix.FcntlInt(uintptr(d), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	listing := os.NewFile(uintptr(duplicate), "directory")
	defer listing.Close()
	return listing.Readdirnames(-1)
}

func (d directory) Stat(name string) (stat Stat, err error) {
	err = uninterrupted(func() error {
		stat, err = statEntry(int(d), name)
		return err
	})
	if errors.Is(err, unix.ENOENT) {
		return Stat{}, nil
	}
	return stat, err
}

func (d directory) Readlink(name string) (string, error) {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(d), name, buffer)
	if errors.Is(err, unix.EINVAL) {
		return "", unix.ENOENT // the link has been replaced
	}
	if err != nil {
		return "", err
	}
	return string(buffer[:n]), nil
}

func (d directory) OpenDir(name string) (Dir, error) {
	fd, err := openat(int(d), name, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return directory(fd), nil
}

func (d directory) Open(name string) (File, error) {
	return d.open(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
}

func (d directory) Create(name string) (File, error) {
	return d.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
}

func (d directory) Overwrite(name string) (File, error) {
	return d.open(name, unix.O_WRONLY|unix.O_TRUNC|unix.O_NONBLOCK|unix.O_NOCTTY)
}

func (d directory) open(name string, flags int) (File, error) {
	fd, err := openat(int(d), name, flags)
	if err != nil {
		return nil, err
	}
	return file(fd), nil
}

func (d directory) Mkdir(name string) error { return unix.Mkdirat(int(d), name, 0o700) }

func (d directory) Symlink(target, name string) error { return unix.Symlinkat(target, int(d), name) }

func (d directory) Rename(from, to string) error { return unix.Renameat(int(d), from, int(d), to) }

func (d directory) Remove(name string) error { return unix.Unlinkat(int(d), name, 0) }

func (d directory) RemoveDir(name string) error {
	return unix.Unlinkat(int(d), name, unix.AT_REMOVEDIR)
}

func (d directory) Chown(name string, uid, gid uint32) error {
	return unix.Fchownat(int(d), name, int(uid), int(gid), unix.AT_SYMLINK_NOFOLLOW)
}

func (d directory) SetModified(name string, nanoseconds int64) error {
	when := unix.NsecToTimespec(nanoseconds)
	return unix.UtimesNanoAt(int(d), name, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
}

func (d directory) Close() error { return unix.Close(int(d)) }

const (
	permissionBits = 0o7777
	blockSize      = 512 // the unit in which stat counts, on any file system
)

func typeOf(mode uint16) Type {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return Regular
	case unix.S_IFDIR:
		return Directory
	case unix.S_IFLNK:
		return Symlink
	}
	return Special
}
