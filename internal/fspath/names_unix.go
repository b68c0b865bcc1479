//go:build unix

package fspath

import (
	"os"
	"syscall"
)

// HasHardLinks reports whether path is a regular file with more than one name.
func HasHardLinks(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1
}
