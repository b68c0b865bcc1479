package nofollow

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func (d directory) FileSystem() FileSystem {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(d), &stat) // it then counts as an ordinary one
	return FileSystem{HoldsNoWork: stat.Flags&unix.MNT_RDONLY != 0}
}

// HasWriter cannot tell, since macOS has no leases for ordinary programs.
func HasWriter(int) bool { return false }

func (f file) Clone(path string) error {
	err := unix.Fclonefileat(int(f), unix.AT_FDCWD, path, unix.CLONE_NOOWNERCOPY)
	if err != nil {
		return err
	}
	// A clone has its source's flags and mode, which may forbid a change.
	_ = unix.Chflags(path, 0)
	return unix.Chmod(path, 0o600)
}

// Identify returns a text that stays with the directory at path while it is
// renamed, and that no later one gets.
func Identify(path string) (identity string, stat Stat, err error) {
	var raw unix.Stat_t
	err = unix.Lstat(path, &raw)
	return fmt.Sprint(raw.Ino, "-", raw.Btim.Nano()), convert(&raw), err
}

// FixIdentity has nothing to do on macOS.
func FixIdentity(*os.File) {}
