package learn

import (
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/contain/contain/internal/advice"
)

// A snapshot tells which entries of a tree have changed since.
type snapshot map[string]stamp

type stamp struct {
	mode           fs.FileMode
	size, modified int64
}

func takeSnapshot(dir string) snapshot {
	s := snapshot{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.IsDir() {
			s[path] = stamp{mode: info.Mode()} // its entries speak for themselves
		} else if err == nil {
			s[path] = stamp{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}
		}
		return nil
	})
	return s
}

// hidesNothing reports whether a trial that began with the state now was refused
// on every path that differs from s. Any other may be work that it did not redo.
func (s snapshot) hidesNothing(now snapshot, trial advice.Summary) bool {
	then, now := maps.Clone(s), maps.Clone(now)
	for _, g := range trial.Groups {
		delete(then, g.Path)
		delete(now, g.Path)
	}
	return maps.Equal(then, now)
}
