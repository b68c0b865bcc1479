package fspath

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrMountPoint means that a tree was not removed whole, because another file
// system is mounted in it.
var ErrMountPoint = errors.New("something is mounted there")

var errReplaced = errors.New("it was replaced while it was being removed")

// RemoveTree removes the entry name of parent, and all that lies beneath it.
// Unlike os.RemoveAll it gets through read-only directories, and it never
// enters a mount: what is mounted there belongs to somebody else. It follows no
// symlink. It removes all that it can, and returns the first error.
func RemoveTree(parent *os.Root, name string) error {
	err := parent.Remove(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	info, statErr := parent.Lstat(name)
	if statErr != nil || !info.IsDir() {
		return err
	}
	dir, err := enter(parent, name, info)
	if err != nil {
		return &fs.PathError{Op: "remove", Path: filepath.Join(parent.Name(), name), Err: err}
	}
	defer dir.Close()
	names, err := Names(dir)
	for _, entry := range names {
		err = cmp.Or(err, RemoveTree(dir, entry))
	}
	if err != nil {
		return err
	}
	return parent.Remove(name)
}

// RemoveAll is [RemoveTree] for a path whose directory no command can replace.
func RemoveAll(path string) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer parent.Close()
	return RemoveTree(parent, filepath.Base(path))
}

// enter opens a directory so that it can be emptied. info is its Lstat.
func enter(parent *os.Root, name string, info fs.FileInfo) (*os.Root, error) {
	// Checked first, so that not even the mode of a mounted directory changes.
	outer, err := mountOf(parent, ".")
	if err != nil {
		return nil, err
	}
	if err := checkMount(parent, name, outer); err != nil {
		return nil, err
	}
	if info.Mode().Perm()&0o700 != 0o700 {
		_ = parent.Chmod(name, 0o700) // if this fails, so does the next step
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	// Checked again on the open directory, which nothing can swap any more.
	err = checkMount(dir, ".", outer)
	if opened, statErr := dir.Stat("."); err == nil && (statErr != nil || !os.SameFile(info, opened)) {
		err = errReplaced
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

// A mountID tells mounts apart.
type mountID uint64

func checkMount(dir *os.Root, name string, want mountID) error {
	got, err := mountOf(dir, name)
	if err == nil && got != want {
		return ErrMountPoint
	}
	return err
}

// Names lists a directory, in no order.
func Names(dir *os.Root) ([]string, error) {
	f, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}
