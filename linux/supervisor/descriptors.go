//go:build linux || darwin

package supervisor

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func socketPair() (ends [2]int, err error) {
	syscall.ForkLock.RLock() // no child may inherit them meanwhile
	defer syscall.ForkLock.RUnlock()
	if ends, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0); err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	return ends, err
}

func isInherited(fd int) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil && flags&unix.FD_CLOEXEC == 0
}

// inheritedWith returns the files of a child that has extra, and all that it would
// inherit anyway, under their present numbers.
func inheritedWith(extra int) (files []uintptr) {
	const closed = ^uintptr(0)
	// Package syscall may overwrite the second number after the list.
	for fd := 0; fd <= extra || isInherited(fd+1); fd++ {
		if fd == extra || isInherited(fd) {
			files = append(files, uintptr(fd))
		} else {
			files = append(files, closed)
		}
	}
	return files
}

// releasePipes drops the front's copies of what the command inherited, so that a
// pipe closes when the command closes it. Standard error stays. So do standard input
// and output if they are a terminal or a file, where nobody waits for the close, so
// that the program can still speak after the run.
func releasePipes() {
	for _, fd := range []int{unix.Stdin, unix.Stdout} {
		var stat unix.Stat_t
		err := unix.Fstat(fd, &stat)
		if kind := stat.Mode & unix.S_IFMT; err == nil && (kind == unix.S_IFIFO || kind == unix.S_IFSOCK) {
			replaceWithNull(fd)
		}
	}
	closeInheritedExtras()
}

// releaseAll drops the supervisor's copies. It speaks only to the front.
func releaseAll() {
	replaceWithNull(unix.Stdin, unix.Stdout, unix.Stderr)
	closeInheritedExtras()
}

func closeInheritedExtras() {
	listing, err := os.Open(descriptorDirectory)
	if err != nil {
		return
	}
	defer listing.Close()
	names, _ := listing.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > unix.Stderr && isInherited(fd) {
			_ = unix.Close(fd)
		}
	}
}

// replaceWithNull closes descriptors, and keeps their numbers from being used for other files.
func replaceWithNull(fds ...int) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(null)
	for _, fd := range fds {
		_ = unix.Dup2(null, fd)
	}
}
