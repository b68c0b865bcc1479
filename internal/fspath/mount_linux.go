package fspath

import (
	"os"

	"golang.org/x/sys/unix"
)

// mountOf asks for the mount's own id, since a bind mount shares its device.
func mountOf(dir *os.Root, name string) (mountID, error) {
	f, err := dir.Open(".")
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var stat unix.Statx_t
	err = unix.Statx(int(f.Fd()), name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT, unix.STATX_MNT_ID, &stat)
	return mountID(stat.Mnt_id), err
}
