//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A target is what the probe aims one way at. Its methods only read, or write
// in the root, so no boundary may refuse them.
type target struct {
	path    string // as the route spells it
	scratch string // a free name in the root
	fds     []int
}

func (t *target) open(path string, flags int) int {
	fd := must(unix.Open(path, flags|unix.O_CLOEXEC, 0))
	t.fds = append(t.fds, fd)
	return fd
}

func (t *target) close() {
	for _, fd := range t.fds {
		check(unix.Close(fd))
	}
}

func (t *target) fd() int      { return t.open(t.path, unix.O_RDONLY) }
func (t *target) name() string { return filepath.Base(t.path) }

// dir opens the parent without cleaning the path, which would undo the route.
func (t *target) dir() int { return t.open(strings.TrimSuffix(t.path, t.name())+".", unix.O_RDONLY) }

// own returns a new file in the root.
func (t *target) own() string {
	check(os.WriteFile(t.scratch, []byte("from the root\n"), 0o644))
	return t.scratch
}

// write opens the target and, if that is allowed, changes it with use.
func (t *target) write(flags int, use func(fd int) error) error {
	fd, err := unix.Open(t.path, flags|unix.O_CLOEXEC, 0o644)
	if err != nil {
		return err
	}
	t.fds = append(t.fds, fd)
	return use(fd)
}

func scribble(fd int) error { return second(unix.Write(fd, []byte("changed"))) }

func second[T any](_ T, err error) error { return err }

// newGroup is a group that this user can give a file to, and if possible not its own.
func newGroup() int {
	if os.Getuid() == 0 {
		return otherID
	}
	groups := slices.DeleteFunc(must(os.Getgroups()), func(g int) bool { return g == os.Getgid() })
	return append(groups, os.Getgid())[0]
}
