package fspath

import (
	"errors"
	"syscall"
)

// IsDiskFull reports whether err says that a disk or a quota has no room.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
