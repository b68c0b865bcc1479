//go:build linux || darwin

package hardlink

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"golang.org/x/sys/unix"
)

const (
	blockSize = 512      // of Stat_t.Blocks
	maxPiece  = 64 << 20 // what is copied between two looks at the context
)

// copy makes base on the stage, as like the original as this user can.
func (s *stage) copy(ctx context.Context, original *os.File, stat *unix.Stat_t, base string) (err error) {
	s.isUsed = true
	var copied *os.File
	if !s.cannotClone {
		if copied, err = s.clone(original, base); err != nil {
			s.cannotClone = true
			if !s.hasRoom() { // rather than fill the disk to find out
				return unix.ENOSPC
			}
		}
	}
	if s.cannotClone {
		if copied, err = s.create(base); err != nil {
			return err
		}
		err = copyData(ctx, copied, original, stat.Size)
	}
	if err == nil {
		err = copyAttributes(int(copied.Fd()), int(original.Fd()), stat)
	}
	if closeErr := copied.Close(); err == nil {
		err = closeErr
	}
	var onStage *fs.PathError // a name that means nothing to the user
	if errors.As(err, &onStage) {
		return onStage.Err
	}
	if err != nil {
		return err
	}
	return setTimes(s.fd, base, stat)
}

func (s *stage) hasRoom() bool {
	var disk unix.Statfs_t
	isKnown := unix.Fstatfs(s.fd, &disk) == nil && disk.Blocks > 0
	return !isKnown || uint64(s.needs) <= disk.Bavail*uint64(disk.Bsize)
}

// copyData leaves the holes of a sparse file as holes.
func copyData(ctx context.Context, to, from *os.File, size int64) error {
	for at := int64(0); at < size; {
		start, end := nextData(from, at, size)
		at = min(end, start+maxPiece)
		for _, f := range []*os.File{from, to} {
			if _, err := f.Seek(start, io.SeekStart); err != nil {
				return err
			}
		}
		_, err := io.CopyN(to, from, at-start)
		switch {
		case errors.Is(err, io.EOF):
			return errBusy
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		}
	}
	return to.Truncate(size)
}

// nextData returns the first part of f from at on that is no hole.
func nextData(f *os.File, at, size int64) (start, end int64) {
	start, err := f.Seek(at, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) {
		return size, size
	}
	if err == nil {
		end, err = f.Seek(start, unix.SEEK_HOLE)
	}
	if err != nil || end <= start { // the file system cannot tell
		return at, size
	}
	return min(start, size), min(end, size)
}

// copyAttributes goes in this order because a new owner clears capabilities and
// the setuid bit, and because a read-only file takes no attributes.
func copyAttributes(to, from int, stat *unix.Stat_t) error {
	mode := permissions(stat)
	if unix.Fchown(to, int(stat.Uid), int(stat.Gid)) != nil {
		// The copy of another user's file is this user's, and must not run as them.
		_ = unix.Fchown(to, -1, int(stat.Gid))
		mode &^= unix.S_ISUID | unix.S_ISGID
	}
	if err := nofollow.ChangeAttributes(to, nil, nofollow.ReadAttributes(from)); err != nil {
		return err
	}
	return unix.Fchmod(to, mode)
}
