//go:build unix && !linux

package fspath

import (
	"os"
	"syscall"
)

// mountOf uses the device number, which each mount has to itself here.
func mountOf(dir *os.Root, name string) (mountID, error) {
	info, err := dir.Lstat(name)
	if err != nil {
		return 0, err
	}
	return mountID(info.Sys().(*syscall.Stat_t).Dev), nil
}
