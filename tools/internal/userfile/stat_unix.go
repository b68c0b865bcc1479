//go:build unix

package userfile

import (
	"io/fs"
	"os"
	"syscall"
)

func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// copyOwner lets a group go that this user cannot give.
func copyOwner(to *os.File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	if err := to.Chown(int(stat.Uid), int(stat.Gid)); int(stat.Uid) != os.Geteuid() {
		return err
	}
	return nil
}
