//go:build toolchains && linux

package toolchains

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A snapshot maps the paths beneath a directory, as a job sees them, to a
// description that changes when the file does.
type snapshot map[string]string

// snapshot describes a path of the world and all beneath it. The path may be missing.
func (w *world) snapshot(top string) snapshot {
	w.Helper()
	s := snapshot{}
	err := filepath.WalkDir(w.onHost(top), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		description := info.Mode().String()
		if !info.IsDir() {
			description += fmt.Sprint(" ", info.Size(), " ", info.ModTime().UnixNano())
		}
		s[strings.TrimPrefix(path, w.dir)] = description
		return nil
	})
	if !errors.Is(err, fs.ErrNotExist) {
		w.check(err)
	}
	return s
}

// notIn returns the paths that are missing or different in the other snapshot.
func (s snapshot) notIn(other snapshot) (paths []string) {
	for path, description := range s {
		if other[path] != description {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
