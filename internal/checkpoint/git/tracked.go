package git

import (
	"maps"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// Tracked returns the absolute paths in the index of the checkout at the resolved path top.
// Git gets a copy of the index, so none of the repository's settings can run a program.
func (g *Git) Tracked(top string) (paths []string, err error) {
	layout, err := gitdir.Find(top)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(layout.Dir)
	files := map[string][]byte{}
	for _, entry := range entries {
		if IsIndexFile(entry.Name()) && entry.Type().IsRegular() && err == nil {
			files[entry.Name()], err = os.ReadFile(filepath.Join(layout.Dir, entry.Name()))
		}
	}
	if err != nil || len(files) == 0 {
		return nil, err
	}
	format := FormatOf(fspath.Peek(layout.Common + "/config"))
	index, err := g.Index(Copy{Format: Format{SHA256: format.SHA256}, Files: maps.All(files), Objects: layout.Common + "/objects"})
	for _, path := range index.Paths() {
		paths = append(paths, filepath.Join(top, path))
	}
	return paths, err
}
