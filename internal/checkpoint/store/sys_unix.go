//go:build linux || darwin

package store

import (
	"errors"
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

func flock(file *os.File, kind lockKind) error {
	how := unix.LOCK_SH
	if kind == exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrBusy
	}
	return os.NewSyscallError("flock", err)
}

func unlock(file *os.File) { _ = unix.Flock(int(file.Fd()), unix.LOCK_UN) }

// checkOwner refuses another user's directory. Under sudo, root would leave
// files there that the owner's own runs could not read.
func checkOwner(dir string) error {
	var stat unix.Stat_t
	err := unix.Stat(dir, &stat)
	if err != nil {
		return &os.PathError{Op: "stat", Path: dir, Err: err}
	}
	isForEveryone := stat.Mode&unix.S_ISVTX != 0
	if int(stat.Uid) != os.Geteuid() && !isForEveryone {
		return fmt.Errorf("%q belongs to another user", dir)
	}
	return nil
}

// freeBytes returns the room on dir's file system, or plenty if it does not say.
func freeBytes(dir string) int64 {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	if err != nil || stat.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(stat.Bavail * uint64(stat.Bsize))
}
