//go:build linux || darwin

package hardlink

import (
	"errors"
	"os"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"golang.org/x/sys/unix"
)

// Other programs go on while files are detached, contained ones too. So each file
// and directory is checked to be the one that the scan saw, once it is open.

// openIdle opens the file for reading, if it is unchanged and nobody is writing it.
func (f *file) openIdle(dir int, base string) (*os.File, error) {
	fd, err := unix.Openat(dir, base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, busyIfGone(err)
	}
	var now unix.Stat_t
	if nofollow.HasWriter(fd) || unix.Fstat(fd, &now) != nil || !f.is(&now) {
		unix.Close(fd)
		return nil, errBusy
	}
	return os.NewFile(uintptr(fd), base), nil
}

// is leaves out the count of links and the time of the last change to it: a launch
// in another checkout may be detaching the same file.
func (f *file) is(now *unix.Stat_t) bool {
	return inodeOf(now) == inodeOf(&f.stat) && now.Size == f.stat.Size && now.Mtim == f.stat.Mtim && now.Mode == f.stat.Mode
}

func busyIfGone(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return errBusy
	}
	return err
}

func (d *directory) open() (fd int, err error) {
	if fd, err = unix.Open(d.path, openDir, 0); err != nil {
		return -1, busyIfGone(err)
	}
	var now unix.Stat_t
	if unix.Fstat(fd, &now) != nil || inodeOf(&now) != d.inode {
		unix.Close(fd)
		return -1, errBusy
	}
	return fd, nil
}

// change lets edit change the entries of d, even if d is read-only. It keeps d's
// time, which make and npm take for news.
func (d *directory) change(edit func(fd int) error) error {
	fd, err := d.open()
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var before unix.Stat_t
	if err := unix.Fstat(fd, &before); err != nil {
		return err
	}
	if mode := permissions(&before); mode&unix.S_IWUSR == 0 && unix.Fchmod(fd, mode|unix.S_IWUSR) == nil {
		defer func() { _ = unix.Fchmod(fd, mode) }()
	}
	defer func() { _ = setTimes(fd, ".", &before) }() // only its owner may
	return edit(fd)
}

func permissions(stat *unix.Stat_t) uint32 { return uint32(stat.Mode) &^ unix.S_IFMT } //nolint:unconvert // its type differs between systems

func setTimes(dir int, base string, stat *unix.Stat_t) error {
	return unix.UtimesNanoAt(dir, base, []unix.Timespec{stat.Atim, stat.Mtim}, unix.AT_SYMLINK_NOFOLLOW)
}
