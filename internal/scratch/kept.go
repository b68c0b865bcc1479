package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Kept is the temp directory of a run that has ended, or was killed.
type Kept struct {
	Dir   string    // the path that the user was told
	Bytes int64     // the sum of its files' sizes
	Since time.Time // when the run ended; for a killed run, when it began or was found

	family     family
	base, name string
}

// ListKept returns this user's kept temp directories, oldest first: those outside
// any checkout, and those in the checkouts at roots. It leaves out the ones that a
// run or its processes still use, and changes nothing.
func ListKept(e environ.Env, roots ...string) (all []Kept) {
	for _, base := range slices.Compact([]string{fspath.Resolve(e.Get("TMPDIR")), fspath.Resolve("/tmp")}) {
		all = append(all, outsideFamily.keptIn(base)...)
	}
	for _, base := range privateBases(e) {
		all = append(all, privateFamily.keptIn(base)...)
	}
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		all = append(all, insideFamily.keptIn(filepath.Join(fspath.Resolve(root), StateDir))...)
	}
	slices.SortFunc(all, func(a, b Kept) int { return a.Since.Compare(b.Since) })
	return all
}

func (f family) keptIn(path string) (all []Kept) {
	base, err := openBase(path)
	if err != nil {
		return nil
	}
	defer base.Close()
	for _, name := range f.namesIn(base) {
		held, err := f.take(base, name)
		if err != nil {
			continue
		}
		k := Kept{Dir: filepath.Join(path, name, filesDir), family: f, base: path, name: name}
		if since, isKept := keptSince(base, name); isKept {
			k.Since = since
		} else if info, err := held.Stat(); err == nil {
			k.Since = info.ModTime()
		}
		walk(base, name, func(info fs.FileInfo, err error) bool {
			if err == nil && info.Mode().IsRegular() {
				k.Bytes += info.Size()
			}
			return true
		})
		held.Close()
		all = append(all, k)
	}
	return all
}

// openBase opens a resolved path. It takes no symlink, which a run could have put in a checkout.
func openBase(path string) (*os.Root, error) {
	if !filepath.IsAbs(path) || fspath.Resolve(path) != path {
		return nil, fs.ErrNotExist
	}
	return os.OpenRoot(path)
}

// Remove deletes the directory now. Its error is a message for people.
func (k Kept) Remove() error {
	base, err := openBase(k.base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer base.Close()
	if !isDir(base, k.name) {
		return nil // a sweep was first
	}
	held, err := k.family.take(base, k.name)
	if err != nil {
		return fmt.Errorf("cannot remove %q, which is in use; try again later", k.Dir)
	}
	defer held.Close()
	return removeError(base, k.name, fspath.RemoveTree(base, k.name))
}

// IsExpired reports whether the directory has been kept for as long as was promised.
func (k Kept) IsExpired() bool { return time.Since(k.Since) > keptFor }
