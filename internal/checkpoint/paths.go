package checkpoint

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// PathsIn returns paths as a run's checkpoints spell them. Relative ones start at dir.
func (h *History) PathsIn(run *store.Record, dir string, written []string) (paths []string, err error) {
	for _, text := range written {
		if text == "" {
			return nil, errors.New("a path is empty")
		}
		// As it is written comes first, since the run may have put a symlink in the
		// place of one of its directories.
		path := filepath.Clean(fspath.Join(dir, text))
		resolved := filepath.Join(fspath.Resolve(filepath.Dir(path)), filepath.Base(path))
		switch {
		case h.covers(run, path):
			paths = append(paths, path)
		case h.covers(run, resolved):
			paths = append(paths, resolved)
		default:
			return nil, fmt.Errorf("the checkpoint of run %s does not have %s; see contain changes %s", run.ID, term.Quote(path), run.ID)
		}
	}
	return paths, nil
}

// covers reports whether a run's checkpoints know of an absolute path.
func (h *History) covers(run *store.Record, path string) bool {
	reader := h.store.Reader
	holdsArea := slices.ContainsFunc(areasOf(run), func(area string) bool { return fspath.Within(path, area) })
	isKnown := slices.ContainsFunc(run.Snapshots(), func(top snapshot.Entry) bool { return reader.At(top, path).Exists() })
	saves, _ := h.store.Saves(run) // whoever goes on meets this error
	isKnown = isKnown || slices.ContainsFunc(saves, func(save store.Save) bool {
		return h.store.Reader.Packs.Has(save.Tree) && reader.At(h.store.TreeOf(run, save), path).Exists()
	})
	mayBeNew := !run.HasEnd() && fspath.Within(string(run.Root), path) && !fspath.IsMissing(path)
	mayBePackedRef := run.CommonDir != "" && fspath.Within(string(run.CommonDir)+"/refs", path)
	return holdsArea || isKnown || mayBeNew || mayBePackedRef
}
