// Package scratch gives a run its temp directory and the variables that point
// there, and keeps for a few days what the run leaves in it.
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

// filesDir is where the command's files are, in each kind of space.
const filesDir = "tmp"

// A Space is one run's temp directory, BASE/NAME/tmp. The run holds a lock on
// NAME, which tells the sweeps of other runs that it is alive.
type Space struct {
	Dir string // resolved

	parent *os.Root // BASE
	name   string   // empty until it is made
	state  string   // the checkout's StateDir; empty for a space outside the checkout
	owner  *fspath.Owner
	shims  map[string]string // the scripts' paths, by their programs'
	lock   *os.File
	swept  chan struct{} // closed when the sweep that this run began has ended
}

// claim makes and locks a new directory of the family in s.parent, and begins a sweep there.
func (s *Space) claim(f family) error {
	for s.lock == nil {
		name := f.newName()
		err := s.parent.Mkdir(name, 0o700)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}
		// Until it is locked, another run's sweep may take it. Then try again.
		if s.lock, err = lock(s.parent, name); errors.Is(err, errTaken) {
			continue
		}
		s.name = name
		if err != nil {
			return err
		}
	}
	s.Dir = filepath.Join(s.parent.Name(), s.name, filesDir)
	s.swept = make(chan struct{})
	go func() {
		defer close(s.swept)
		f.sweep(s.parent)
	}()
	return nil
}

// makeFilesDir makes s.Dir.
func (s *Space) makeFilesDir() error {
	files := filepath.Join(s.name, filesDir)
	if err := s.parent.Mkdir(files, 0o700); err != nil || s.owner == nil {
		return err
	}
	// The command's user has to pass through the locked directory.
	return errors.Join(s.lock.Chmod(0o711), chown(s.parent, s.owner, files))
}

// Remove deletes the directory with all that it holds. Its error is a message for people.
func (s *Space) Remove() error {
	defer s.release()
	if s.name == "" {
		return nil
	}
	return removeError(s.parent, s.name, fspath.RemoveTree(s.parent, s.name))
}

func (s *Space) release() {
	if s.swept != nil {
		<-s.swept
	}
	if s.lock != nil {
		s.lock.Close()
	}
	if s.parent != nil {
		s.parent.Close()
	}
}

func removeError(base *os.Root, name string, err error) error {
	if err == nil {
		return nil
	}
	advice := "delete it yourself"
	if errors.Is(err, fspath.ErrMountPoint) {
		advice = "unmount that, and then delete it yourself"
	}
	return fmt.Errorf("cannot remove the scratch directory %q: %w; %s", filepath.Join(base.Name(), name), err, advice)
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
