package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
)

// MovedTo returns a record as it would be if its checkout had always been at root.
func (h *History) MovedTo(r *store.Record, root string) *store.Record {
	old := string(r.Root)
	if old == root {
		return r
	}
	move := func(path store.Text) store.Text {
		if fspath.Within(old, string(path)) {
			return store.Text(root + strings.TrimPrefix(string(path), old))
		}
		return path
	}
	moved := *r
	moved.Root, moved.GitDir, moved.CommonDir, moved.Granted, moved.Excluded = move(r.Root), move(r.GitDir), move(r.CommonDir), nil, nil
	for _, path := range r.Granted {
		moved.Granted = append(moved.Granted, move(path))
	}
	for _, path := range r.Excluded {
		moved.Excluded = append(moved.Excluded, move(path))
	}
	moved.Before = h.store.Reader.Renamed(snapshot.Top(r.Before), old, root).Hash
	if r.HasEnd() {
		moved.After = h.store.Reader.Renamed(snapshot.Top(r.After), old, root).Hash
	}
	return &moved
}

// locate looks for a record's checkout at its path, at or above near, which may be "", and beside its path.
func (h *History) locate(r *store.Record, near string) (_ *store.Record, found bool) {
	root := string(r.Root)
	if h.store.CheckoutAt(root) == r.Checkout {
		return r, true
	}
	for _, dir := range append(slices.Collect(fspath.Upward(near)), store.Beside(root)...) {
		if filepath.IsAbs(dir) && h.store.CheckoutAt(dir) == r.Checkout {
			return h.MovedTo(r, dir), true
		}
	}
	return r, false
}

// follow finds the checkout of a run that is going on.
func (h *History) follow(r *store.Record) (*store.Record, error) {
	root := string(r.Root)
	located, found := h.locate(r, root)
	couldReplaceIt := slices.ContainsFunc(store.Strings(r.Granted), func(tree string) bool { return fspath.Within(tree, filepath.Dir(root)) })
	switch {
	case found || (couldReplaceIt && !fspath.IsDir(root)):
		return located, nil
	case couldReplaceIt:
		return r, h.store.Adopt(root, r.Checkout)
	}
	return nil, fmt.Errorf("its checkout is no longer at %s", term.Quote(root))
}

// isVacant reports whether a checkout could be rebuilt at a path without meeting anything.
func isVacant(root string) bool {
	entries, err := os.ReadDir(root)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == scratch.StateDir })
	return fspath.IsMissing(root) || (err == nil && len(entries) == 0)
}

// checkPlace refuses a directory that has taken the place of a run's checkout.
func (h *History) checkPlace(r *store.Record) error {
	root := string(r.Root)
	if h.store.CheckoutAt(root) == r.Checkout || isVacant(root) {
		return nil
	}
	return fmt.Errorf("%s is not the directory that run %s worked in, but has taken its place; go to where that one is now, "+
		"or if this is a copy of it, say so with contain undo --root %[1]s --force %[2]s", term.Quote(root), r.ID)
}

// takePlace has the directory at a run's path count as its checkout, and makes it if it is missing.
func (h *History) takePlace(r *store.Record) error {
	root := string(r.Root)
	if fspath.IsMissing(root) {
		if err := nofollow.MakeAll(root); err != nil {
			return fmt.Errorf("%s cannot be made: %w", term.Quote(root), err)
		}
		like := h.store.Reader.At(snapshot.Top(r.Before), root)
		// Only root may give it away, and not every disk has modes.
		_, _ = os.Lchown(root, int(like.UID), int(like.GID)), os.Chmod(root, os.FileMode(like.Mode)&os.ModePerm|0o700)
	}
	return h.explain(h.store.Adopt(root, r.Checkout))
}
