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
	"time"

	"github.com/contain/contain/internal/fspath"
)

const (
	keptDays = 3
	keptFor  = keptDays * 24 * time.Hour

	// keptMark is an empty directory beside the files of a run that has ended. The
	// days are counted from its time.
	keptMark = "kept"
)

// errTaken means that another process holds a directory's lock, or has removed it.
var errTaken = errors.New("another run has taken the directory")

// A family is one kind of space.
type family struct {
	prefix string // of its name
	digits int    // the random hex digits that follow

	// entries are all that it may hold, if it lies in a place that other programs share.
	// Anything else shows a stranger of the same name.
	entries []string
}

func (f family) newName() string {
	return fmt.Sprintf("%s%0*x", f.prefix, f.digits, rand.Uint64N(1<<(4*f.digits)))
}

// pattern is what the temp directory of a space in base looks like.
func (f family) pattern(base string) string {
	return filepath.Join(base, f.prefix+strings.Repeat("X", f.digits), filesDir)
}

// namesIn lists the entries of base that have the family's kind of name.
func (f family) namesIn(base *os.Root) []string {
	names, _ := fspath.Names(base)
	return slices.DeleteFunc(names, func(name string) bool {
		digits, ok := strings.CutPrefix(name, f.prefix)
		return !ok || len(digits) != f.digits || strings.Trim(digits, "0123456789abcdef") != ""
	})
}

// sweep finishes the spaces in base that this user's killed runs have left, and
// removes those that have been kept long enough. What it cannot remove is left for
// the next sweep.
func (f family) sweep(base *os.Root) {
	for _, name := range f.namesIn(base) {
		since, isKept := keptSince(base, name)
		if isKept && time.Since(since) < keptFor {
			continue
		}
		held, err := f.take(base, name)
		if err != nil {
			continue
		}
		if isKept && hasRecentChange(base, name) || !isKept && len(tidy(base, name, false)) > 0 {
			markKept(base, name)
		} else {
			_ = fspath.RemoveTree(base, name)
		}
		held.Close()
	}
}

// take locks a space of this user's that no run uses any more.
func (f family) take(base *os.Root, name string) (*os.File, error) {
	held, err := lock(base, name)
	if err != nil {
		return nil, err
	}
	names, err := held.Readdirnames(0)
	isStranger := f.entries != nil && slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(f.entries, name) })
	// A command can outlive the process that held its lock.
	if err != nil || isStranger || anyProcessHas("TMPDIR="+filepath.Join(base.Name(), name, filesDir)) {
		held.Close()
		return nil, errTaken
	}
	return held, nil
}

// markKept starts the days anew. If the disk is too full for that, a later sweep does it.
func markKept(base *os.Root, name string) {
	mark := filepath.Join(name, keptMark)
	_ = base.Remove(mark)
	_ = base.Mkdir(mark, 0o700)
}

func keptSince(base *os.Root, name string) (since time.Time, isKept bool) {
	info, err := base.Lstat(filepath.Join(name, keptMark))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// hasRecentChange reports whether someone has gone on working in a kept space.
func hasRecentChange(base *os.Root, name string) (found bool) {
	walk(base, filepath.Join(name, filesDir), func(info fs.FileInfo, err error) bool {
		found = err == nil && time.Since(info.ModTime()).Abs() < keptFor
		return !found
	})
	return found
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
