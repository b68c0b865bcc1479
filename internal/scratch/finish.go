package scratch

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// Finish ends the spaces of a run whose command has ended; any may be nil. One in
// which the command left a file is kept for three days, since that may be someone's
// work, and the others are removed. It returns what to tell the user.
func Finish(spaces ...*Space) (notices []string) { return finish(spaces, false) }

// Leave is [Finish] for a run that has left processes behind. It removes nothing.
func Leave(spaces ...*Space) (notices []string) { return finish(spaces, true) }

// IsInUse reports whether a process has s, which may be nil, as its temp directory or has
// a socket there. It looks at every process, but some hide their variables.
func (s *Space) IsInUse() bool {
	holds := func(socket string) bool { return fspath.Within(s.Dir, socket) }
	return s != nil && (anyProcessHas("TMPDIR="+s.Dir) || slices.ContainsFunc(catalog.Listening(), holds))
}

func finish(spaces []*Space, isInUse bool) (notices []string) {
	var kept []string
	for _, s := range spaces {
		if s == nil {
			continue
		}
		left := tidy(s.parent, s.name, isInUse)
		if len(left) == 0 && !isInUse {
			if err := s.Remove(); err != nil {
				notices = append(notices, err.Error())
			}
			continue
		}
		markKept(s.parent, s.name)
		s.release()
		if len(left) > 0 {
			kept = append(kept, fmt.Sprintf("%s (%s)", term.Quote(s.Dir), strings.Join(left, ", ")))
		}
	}
	if len(kept) > 0 {
		notices = append(notices, fmt.Sprintf("the command left temp files, which are kept for %d days in %s", keptDays, strings.Join(kept, " and in ")))
	}
	return notices
}

// tidy removes the litter from the space name of base, unless that is in use. It returns,
// quoted, the first few entries that are or hold another file.
func tidy(base *os.Root, name string, isInUse bool) (left []string) {
	const maxNames = 3
	discard := func(dir *os.Root, litter string) {
		if !isInUse {
			_ = fspath.RemoveTree(dir, litter)
		}
	}
	discard(base, path.Join(name, privateWork))
	dir := path.Join(name, filesDir)
	// In the checkout, the command can replace either directory by a symlink.
	if !isDir(base, name) || !isDir(base, dir) {
		return nil
	}
	files, err := base.OpenRoot(dir)
	if err != nil && base.Chmod(dir, 0o700) == nil {
		files, err = base.OpenRoot(dir)
	}
	if err != nil {
		return []string{"unreadable"}
	}
	defer files.Close()
	for _, entry := range sift(files, catalog.TempLitter, discard) {
		if len(left) == maxNames {
			return append(left, "and more")
		}
		left = append(left, term.Quote(entry))
	}
	return left
}

func isDir(parent *os.Root, name string) bool {
	info, err := parent.Lstat(name)
	return err == nil && info.IsDir()
}

// sift gives discard what matches one of the patterns, and returns the entries that hold
// work besides, sorted. It follows no symlink.
func sift(dir *os.Root, patterns []string, discard func(*os.Root, string)) (work []string) {
	names, _ := fspath.Names(dir)
	slices.Sort(names)
	for _, name := range names {
		var isLitter bool
		var beneath []string // the rest of each pattern that begins with name
		for _, pattern := range patterns {
			first, rest, wantsDir := strings.Cut(pattern, "/")
			if matches, _ := path.Match(first, name); matches && (!wantsDir || isDir(dir, name)) {
				isLitter, beneath = isLitter || rest == "", append(beneath, rest)
			}
		}
		switch {
		case isLitter:
			discard(dir, name)
		case len(beneath) > 0 && siftInside(dir, name, beneath, discard), len(beneath) == 0 && holdsWork(dir, name):
			work = append(work, name)
		}
	}
	return work
}

func siftInside(parent *os.Root, name string, patterns []string, discard func(*os.Root, string)) (hasWork bool) {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return !os.IsNotExist(err) // what cannot be read may matter
	}
	defer dir.Close()
	return len(sift(dir, patterns, discard)) > 0
}

// holdsWork reports whether an entry is or holds a file with something in it. That
// leaves out locks, sockets, empty directories and an overlay's marks of deleted files.
func holdsWork(dir *os.Root, name string) (found bool) {
	walk(dir, name, func(info fs.FileInfo, err error) bool {
		found = err != nil || info.Mode().IsRegular() && info.Size() > 0 // what cannot be read may matter
		return !found
	})
	return found
}

// walk visits an entry and all that lies beneath it, for as long as visit returns
// true. It follows no symlink, and passes over what vanishes meanwhile.
func walk(parent *os.Root, name string, visit func(fs.FileInfo, error) bool) bool {
	failed := func(err error) bool { return os.IsNotExist(err) || visit(nil, err) }
	info, err := parent.Lstat(name)
	if err != nil {
		return failed(err)
	}
	if goOn := visit(info, nil); !goOn || !info.IsDir() {
		return goOn
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return failed(err)
	}
	defer dir.Close()
	names, err := fspath.Names(dir)
	if err != nil {
		return failed(err)
	}
	return !slices.ContainsFunc(names, func(entry string) bool { return !walk(dir, entry, visit) })
}
