//go:build unix

package term

import (
	"os"

	"golang.org/x/sys/unix"
)

// InForeground reports whether f is a terminal that this process may read without being stopped.
func InForeground(f *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}
