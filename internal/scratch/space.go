// Package scratch gives a run its temp directory, and the variables that point there.
//
// A command can plant symlinks and mounts around its temp directory, and this
// process is not confined. So every change here goes through an os.Root.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
)

// A Space is one run's temp directory.
type Space struct {
	Dir string // resolved

	parent *os.Root // holds name
	name   string   // what Remove removes; empty until it is made
	state  string   // the checkout's StateDir; empty for a space outside the checkout

	// For a space outside the checkout:
	lock  *os.File
	swept chan struct{} // closed when the sweep that this run began has ended
}

// Remove deletes the directory. Its error is a message for people.
func (s *Space) Remove() (err error) {
	if s.swept != nil {
		<-s.swept
	}
	if s.name != "" {
		err = fspath.RemoveTree(s.parent, s.name)
	}
	if s.lock != nil {
		s.lock.Close()
	}
	if s.parent != nil {
		s.parent.Close()
	}
	if err == nil {
		return nil
	}
	advice := "delete it yourself"
	if errors.Is(err, fspath.ErrMountPoint) {
		advice = "unmount that, and then delete it yourself"
	}
	return fmt.Errorf("cannot remove the scratch directory %q: %w; %s", filepath.Join(s.parent.Name(), s.name), err, advice)
}

// makeUnique makes a private directory under a name that nothing has yet.
func makeUnique(parent *os.Root, newName func() string) (string, error) {
	for {
		name := newName()
		switch err := parent.Mkdir(name, 0o700); {
		case err == nil:
			return name, nil
		case !errors.Is(err, fs.ErrExist):
			return "", err
		}
	}
}

func chown(parent *os.Root, owner *fspath.Owner, names ...string) error {
	if owner == nil {
		return nil
	}
	for _, name := range names {
		if err := parent.Lchown(name, owner.UID, owner.GID); err != nil {
			return err
		}
	}
	return nil
}
