package hardlink

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// mountOf asks for the mount's own id, since a bind mount shares its device. A
// btrfs subvolume shares its mount, and a rename cannot leave that either.
func mountOf(dir *directory) [2]uint64 {
	var stat unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, dir.path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MNT_ID, &stat)
	return [2]uint64{dir.device, stat.Mnt_id}
}

// clone makes a copy that shares the original's blocks, as btrfs and XFS can.
func (s *stage) clone(original *os.File, base string) (*os.File, error) {
	copied, err := s.create(base)
	if err != nil {
		return nil, err
	}
	if err := unix.IoctlFileClone(int(copied.Fd()), int(original.Fd())); err != nil {
		copied.Close()
		return nil, errors.Join(err, unix.Unlinkat(s.fd, base, 0))
	}
	return copied, nil
}

func exchange(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_EXCHANGE)
}

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }

// dropInheritedACL keeps the stage from giving a copy an ACL that the original lacks.
func dropInheritedACL(stage int) { _ = unix.Fremovexattr(stage, "system.posix_acl_default") }
