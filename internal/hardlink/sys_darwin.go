package hardlink

import (
	"os"

	"golang.org/x/sys/unix"
)

// mountOf uses the device number, which each mount has to itself here.
func mountOf(dir *directory) uint64 { return dir.device }

// clone makes a copy that shares the original's blocks, as APFS can.
func (s *stage) clone(original *os.File, base string) (*os.File, error) {
	if err := unix.Fclonefileat(int(original.Fd()), s.fd, base, 0); err != nil {
		return nil, err
	}
	fd, err := unix.Openat(s.fd, base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), base), nil
}

func exchange(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_SWAP)
}

func syncFileSystem(fd int) error {
	err := unix.Sync()
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0) // empties the drive's own cache, where the file system can
	return err
}

// dropInheritedACL does nothing: a copy inherits what a new file at the top of its mount would.
func dropInheritedACL(int) {}
