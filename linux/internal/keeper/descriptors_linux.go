package keeper

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// releaseDescriptors drops the wrapper's copies of what the command inherited,
// so that a pipe closes when the command closes it. Standard error stays. So do
// standard input and output if they are a terminal or a file, where nobody waits
// for the close, so that the program can still speak after the run.
func releaseDescriptors() {
	for _, fd := range []int{unix.Stdin, unix.Stdout} {
		if hasOtherEnd(fd) {
			replaceWithNull(fd)
		}
	}
	listing, err := os.Open("/proc/self/fd")
	if err != nil {
		return
	}
	defer listing.Close()
	names, _ := listing.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		inherited := err == nil && flags&unix.FD_CLOEXEC == 0
		if inherited && fd > unix.Stderr {
			_ = unix.Close(fd)
		}
	}
}

// hasOtherEnd reports whether fd is a pipe or a socket.
func hasOtherEnd(fd int) bool {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return false
	}
	kind := stat.Mode & unix.S_IFMT
	return kind == unix.S_IFIFO || kind == unix.S_IFSOCK
}

// replaceWithNull closes fd, and keeps its number from being used for another file.
func replaceWithNull(fd int) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	_ = unix.Dup3(null, fd, 0)
	_ = unix.Close(null)
}
