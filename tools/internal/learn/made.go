package learn

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/fspath"
)

// noteMissing records dir and its parents as ours, if they do not exist yet.
func (s *session) noteMissing(dir string) {
	if _, err := os.Lstat(dir); errors.Is(err, os.ErrNotExist) && !slices.Contains(s.made, dir) {
		s.noteMissing(filepath.Dir(dir))
		s.made = append(s.made, dir)
	}
}

// tidy removes the empty directories that we made and n does not need.
func (s *session) tidy(n needs) { removeEmpty(s.made, slices.Concat(n.write, n.create)) }

// unmake removes the empty directories that we made after the first count.
func (s *session) unmake(count int) {
	removeEmpty(s.made[count:], nil)
	s.made = s.made[:count]
}

func removeEmpty(dirs, kept []string) {
	for _, dir := range slices.Backward(dirs) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && !leadsTo(dir, kept) {
			_ = os.Remove(dir) // fails on a directory that holds anything
		}
	}
}

// leadsTo reports whether dir is one of paths or lies above one.
func leadsTo(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return fspath.Within(dir, path) })
}
