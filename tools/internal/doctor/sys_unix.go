//go:build linux || darwin

package doctor

import "golang.org/x/sys/unix"

func setXattr(file string) error { return unix.Setxattr(file, "user.contain", []byte("1"), 0) }

func writable(dir string) bool { return unix.Access(dir, unix.W_OK|unix.X_OK) == nil }
