package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// errTaken means that another process holds a directory's lock, or has removed it.
var errTaken = errors.New("another run has taken the directory")

// A family is one kind of directory that runs make in a shared place. A run holds
// a lock on its own, which tells a later run's sweep that it is alive.
type family struct {
	prefix  string                                   // of its name, which ends in nameDigits random hex digits
	entries []string                                 // all that it may hold; anything else shows a stranger of the same name
	isDone  func(path string, info fs.FileInfo) bool // asked of one that is not locked
}

const nameDigits = 8

// claim makes and locks a new directory of the family in base, and begins a sweep.
func (s *Space) claim(base string, f family) (err error) {
	if s.parent, err = os.OpenRoot(base); err != nil {
		return err
	}
	newName := func() string { return fmt.Sprintf("%s%0*x", f.prefix, nameDigits, rand.Uint32()) }
	for s.lock == nil {
		name, err := makeUnique(s.parent, newName)
		if err != nil {
			return err
		}
		// Until it is locked, another run's sweep may take it. Then try again.
		s.lock, err = lock(s.parent, name)
		if errors.Is(err, errTaken) {
			continue
		}
		s.name = name
		if err != nil {
			return err
		}
	}
	s.swept = make(chan struct{})
	go func(own string) {
		defer close(s.swept)
		f.sweep(s.parent, own)
	}(s.name)
	return nil
}

// sweep removes from base what this user's dead runs have left. What it cannot
// remove is left for the next sweep.
func (f family) sweep(base *os.Root, own string) {
	names, _ := fspath.Names(base)
	for _, name := range names {
		if name == own || !f.hasName(name) {
			continue
		}
		held, err := lock(base, name)
		if err != nil {
			continue
		}
		info, err := held.Stat()
		if err == nil && f.hasEntriesOf(held) && f.isDone(filepath.Join(base.Name(), name), info) {
			_ = fspath.RemoveTree(base, name)
		}
		held.Close()
	}
}

func (f family) hasName(name string) bool {
	digits, ok := strings.CutPrefix(name, f.prefix)
	return ok && len(digits) == nameDigits && strings.Trim(digits, "0123456789abcdef") == ""
}

func (f family) hasEntriesOf(dir *os.File) bool {
	names, err := dir.Readdirnames(0)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(f.entries, name) })
}

// lock takes the lock of a directory of this user's, until the file is closed.
func lock(base *os.Root, name string) (*os.File, error) {
	before, err := base.Lstat(name)
	if err != nil {
		return nil, errTaken
	}
	if !before.IsDir() || !isOwn(before) {
		return nil, errors.New("the file system does not give new directories to their maker")
	}
	dir, err := base.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errTaken
	}
	if err != nil {
		return nil, err
	}
	err = tryLock(dir)
	// Whoever held the lock before may have removed the directory.
	if after, statErr := base.Lstat(name); err == nil && (statErr != nil || !os.SameFile(before, after)) {
		err = errTaken
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}
