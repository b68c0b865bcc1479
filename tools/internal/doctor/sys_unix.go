//go:build linux || darwin

package doctor

import "golang.org/x/sys/unix"

func setXattr(file string) error { return unix.Setxattr(file, "user.contain", []byte("1"), 0) }

func writable(dir string) bool { return unix.Access(dir, unix.W_OK|unix.X_OK) == nil }

func identify(path string) (id inode, names uint64) {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat)                                  // a file that has gone has no names
	return inode{uint64(stat.Dev), stat.Ino}, uint64(stat.Nlink) //nolint:unconvert // the types vary by platform
}
