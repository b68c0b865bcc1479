//go:build linux || darwin

package nofollow

import (
	"errors"
	"io"
	"math"

	"golang.org/x/sys/unix"
)

// A file is a bare descriptor. An os.File would cost two more system calls, for
// each of many small files.
type file int

func (f file) ReadAt(p []byte, offset int64) (int, error) {
	return transfer(unix.Pread, f, p, offset, io.EOF)
}

func (f file) WriteAt(p []byte, offset int64) (int, error) {
	return transfer(unix.Pwrite, f, p, offset, io.ErrShortWrite)
}

// transfer repeats a read or a write until all of p is done. If one makes no
// progress, the error is stuck.
func transfer(call func(int, []byte, int64) (int, error), f file, p []byte, offset int64, stuck error) (done int, err error) {
	for done < len(p) && err == nil {
		err = uninterrupted(func() error {
			n, err := call(int(f), p[done:], offset+int64(done))
			if n == 0 && err == nil {
				return stuck
			}
			done += max(n, 0)
			return err
		})
	}
	return done, err
}

func (f file) NextData(offset int64) int64 {
	next, err := unix.Seek(int(f), offset, unix.SEEK_DATA)
	switch {
	case errors.Is(err, unix.ENXIO):
		return math.MaxInt64
	case err != nil:
		return offset
	}
	return next
}

func (f file) Stat() (Stat, error) { return statDescriptor(int(f)) }

func (f file) HasWriter() bool { return HasWriter(int(f)) }

func (f file) Chmod(mode uint32) error { return unix.Fchmod(int(f), mode) }

func (f file) Truncate(size int64) error { return unix.Ftruncate(int(f), size) }

func (f file) Close() error { return unix.Close(int(f)) }
