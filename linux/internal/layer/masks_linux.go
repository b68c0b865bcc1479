package layer

// A hidden path has a mask mounted on it. Outside the grants that is an empty file or
// directory, so tools go on as if they had no login. In a grant it refuses to be
// opened, so that git and its kin never take an empty file for the real one.

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// maskModes has a mask for each kind of path. The device is the one that any user may
// make, 0:0. On a mount without devices, not even root can open it.
var maskModes = map[string]uint32{
	"empty-file":  unix.S_IFREG | 0o400,
	"empty-dir":   unix.S_IFDIR | 0o500,
	"closed-file": unix.S_IFCHR,
	"closed-dir":  unix.S_IFDIR,
}

// maskCheckMillis bounds the time without a mask where inotify sees nothing, as on NFS.
const maskCheckMillis = 1000

func (p *plan) addMasks(hidden []core.Protection, mounts []mount) {
	var paths []string
	for _, h := range hidden {
		paths = append(append(paths, h.Path), aliasesOf(h.Path, mounts)...)
	}
	p.masked = outermost(paths)
}

// masks are those of one layer. Its methods must run on the thread that builds it.
type masks struct {
	paths    []string
	writable []string
	memory   int // the tmpfs that holds the masks
	events   int // from inotify, or noDescriptor
}

func (p *plan) prepareMasks(memory int) (*masks, error) {
	if len(p.masked) == 0 {
		return nil, nil
	}
	var err error
	for name, mode := range maskModes {
		if mode&unix.S_IFMT == unix.S_IFDIR {
			err = cmp.Or(err, unix.Mkdirat(memory, name, mode&^unix.S_IFMT))
		} else {
			err = cmp.Or(err, unix.Mknodat(memory, name, mode, 0))
		}
	}
	kept, dupErr := unix.FcntlInt(uintptr(memory), unix.F_DUPFD_CLOEXEC, 0)
	if err = cmp.Or(err, dupErr); err != nil {
		return nil, mountError("a mask on", p.masked[0], err)
	}
	m := &masks{paths: p.masked, writable: slices.Concat(p.writable, p.unlessPrivate), memory: kept}
	if m.events, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		m.events = noDescriptor
	}
	return m, nil
}

// putOn masks each path that exists and has no mask.
func (m *masks) putOn() (failure error) {
	if m == nil {
		return nil
	}
	for _, path := range m.paths {
		// The periodic check stands in for a watch that cannot be had.
		_, _ = unix.InotifyAddWatch(m.events, filepath.Dir(path), unix.IN_CREATE|unix.IN_MOVED_TO)
		if err := m.mask(path); err != nil && !errors.Is(err, unix.ENOENT) {
			failure = cmp.Or(failure, mountError("a mask on", path, err))
		}
	}
	return failure
}

func (m *masks) mask(path string) error {
	var found, own unix.Stat_t
	if err := unix.Lstat(path, &found); err != nil {
		return err
	}
	manner, kind := "empty", "-file"
	if withinAny(m.writable, path) {
		manner = "closed"
	}
	if found.Mode&unix.S_IFMT == unix.S_IFDIR {
		kind = "-dir"
	}
	if err := unix.Fstatat(m.memory, manner+kind, &own, 0); err != nil || found.Dev == own.Dev && found.Ino == own.Ino {
		return err
	}
	return bindReadOnly(m.memory, manner+kind, path)
}

// keepOnUntil returns when the awaited event has come. A mask belongs to the file and not
// to its name, so a path that is replaced from outside needs a new one, a moment later.
func (m *masks) keepOnUntil(awaited unix.PollFd) {
	if m == nil {
		_, _ = unix.Poll([]unix.PollFd{awaited}, -1)
		return
	}
	fds := []unix.PollFd{awaited, {Fd: int32(m.events), Events: unix.POLLIN}}
	for buffer := make([]byte, 16<<10); fds[0].Revents == 0; {
		_, _ = unix.Poll(fds, maskCheckMillis)
		_, _ = unix.Read(m.events, buffer)
		_ = m.putOn() // the next round tries again
	}
}
