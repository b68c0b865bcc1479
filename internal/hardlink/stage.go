//go:build linux || darwin

package hardlink

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/contain/contain/internal/term"
	"golang.org/x/sys/unix"
)

const stageName = ".contain-detach"

// A stage is the directory in which copies wait. A rename cannot leave its mount, so
// there is one at the top of each. Its lock makes launches take turns, and whoever
// gets the lock clears away what a killed launch has left.
type stage struct {
	parent *directory
	fd     int

	needs       int64 // the bytes that its copies take, unless they are clones
	cannotClone bool
	isUsed      bool
}

// stages are those of one round.
type stages struct {
	locked map[string]*stage // by the path of the parent
	tops   map[*directory]*directory
}

func newStages() *stages {
	return &stages{locked: map[string]*stage{}, tops: map[*directory]*directory{}}
}

// top returns the highest directory of the scan that is above dir and on its mount.
func (s *stages) top(dir *directory) *directory {
	if s.tops[dir] == nil {
		s.tops[dir] = dir
		if dir.parent != nil && mountOf(dir.parent) == mountOf(dir) {
			s.tops[dir] = s.top(dir.parent)
		}
	}
	return s.tops[dir]
}

// holding returns the stage for the files of dir, or nil if that is not locked.
func (s *stages) holding(dir *directory) *stage { return s.locked[s.top(dir).path] }

// lock takes the stages in the order of their paths, so that no two launches wait for each other.
func (s *stages) lock(ctx context.Context, found survey) error {
	needed := map[string]*directory{}
	for _, f := range found.shared {
		for _, n := range f.names {
			needed[s.top(n.dir).path] = s.top(n.dir)
		}
	}
	all := maps.Clone(needed)
	for _, dir := range found.staged {
		all[dir.path] = dir
	}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		stage, err := lockStage(ctx, all[path])
		if err == nil {
			s.locked[path] = stage
		} else if needed[path] != nil {
			return fmt.Errorf("cannot detach the hard links in %s: cannot make %s there: %w (make the directory writable)",
				term.Quote(path), stageName, err)
		}
	}
	return nil
}

func lockStage(ctx context.Context, parent *directory) (*stage, error) {
	s := &stage{parent: parent}
	for {
		err := parent.change(s.tryLock)
		if err == nil {
			s.clear()
			dropInheritedACL(s.fd)
			return s, nil
		}
		// The launch that had the lock removes the directory.
		if !errors.Is(err, unix.EWOULDBLOCK) && !errors.Is(err, unix.ENOENT) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (s *stage) tryLock(parent int) (err error) {
	if err := unix.Mkdirat(parent, stageName, 0o700); err != nil && !errors.Is(err, unix.EEXIST) {
		return err
	}
	if s.fd, err = unix.Openat(parent, stageName, openDir, 0); err != nil {
		return err
	}
	var held, named unix.Stat_t
	err = unix.Flock(s.fd, unix.LOCK_EX|unix.LOCK_NB)
	if !errors.Is(err, unix.EWOULDBLOCK) { // a file system without locks still has the checks of replace
		err = errors.Join(unix.Fstat(s.fd, &held), unix.Fstatat(parent, stageName, &named, unix.AT_SYMLINK_NOFOLLOW))
	}
	if err == nil && inodeOf(&held) != inodeOf(&named) {
		err = unix.ENOENT
	}
	if err != nil {
		unix.Close(s.fd)
	}
	return err
}

// clear empties the stage, and hides it from git in case this launch is killed.
func (s *stage) clear() {
	s.removeEntries()
	if ignore, err := s.create(".gitignore"); err == nil {
		_, _ = ignore.WriteString("*\n")
		ignore.Close()
	}
}

func (s *stage) removeEntries() {
	fd, err := unix.Openat(s.fd, ".", openDir, 0)
	if err != nil {
		return
	}
	dir := os.NewFile(uintptr(fd), stageName)
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, base := range names {
		_ = unix.Unlinkat(s.fd, base, 0)
	}
}

func (s *stage) create(base string) (*os.File, error) {
	fd, err := unix.Openat(s.fd, base, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), base), nil
}

// flush waits until the copies are on the disk. One wait for each would take minutes.
func (s *stages) flush() error {
	for path, stage := range s.locked {
		if !stage.isUsed {
			continue
		}
		if err := syncFileSystem(stage.fd); err != nil {
			return fmt.Errorf("cannot detach the hard links in %s: cannot write the copies: %w (check the disk)", term.Quote(path), err)
		}
	}
	return nil
}

func (s *stages) close() {
	for _, stage := range s.locked {
		stage.removeEntries()
		_ = stage.parent.change(func(parent int) error { return unix.Unlinkat(parent, stageName, unix.AT_REMOVEDIR) })
		unix.Close(stage.fd)
	}
}
