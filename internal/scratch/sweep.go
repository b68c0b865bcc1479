package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// errTaken means that another process holds a directory's lock, or has removed it.
var errTaken = errors.New("another run has taken the directory")

// sweep removes from base the temp directories of this user's dead runs. What it
// cannot remove is left for the next sweep.
func sweep(base *os.Root, own string) {
	names, _ := fspath.Names(base)
	for _, name := range names {
		if name == own || !isOutsideName(name) {
			continue
		}
		held, err := lock(base, name)
		if err != nil {
			continue
		}
		// A command can outlive the process that held its lock.
		if holdsOnlyScratch(held) && !anyProcessHas("TMPDIR="+filepath.Join(base.Name(), name, outsideChild)) {
			_ = fspath.RemoveTree(base, name)
		}
		held.Close()
	}
}

func isOutsideName(name string) bool {
	digits, ok := strings.CutPrefix(name, outsidePrefix)
	return ok && len(digits) == outsideDigits && strings.Trim(digits, "0123456789abcdef") == ""
}

// holdsOnlyScratch tells a run's directory from something else of the same name.
func holdsOnlyScratch(dir *os.File) bool {
	names, err := dir.Readdirnames(0)
	return err == nil && (len(names) == 0 || slices.Equal(names, []string{outsideChild}))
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
