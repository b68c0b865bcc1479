package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

const (
	// StateDir is the directory in the checkout that holds scratch space and moved caches.
	StateDir = ".contain"
	cacheDir = "cache"
)

// The name is short because a socket's path must fit in about 100 bytes.
var insideFamily = family{digits: 6}

// InsidePattern is what the temp directory of a run in root looks like.
func InsidePattern(root string) string { return insideFamily.pattern(filepath.Join(root, StateDir)) }

// CheckInside gives a clear refusal. It is os.Root that makes a symlink harmless.
func CheckInside(root string) error {
	for _, path := range []string{filepath.Join(root, StateDir), filepath.Join(root, StateDir, cacheDir)} {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			return fmt.Errorf("%q is a symlink or a file, but scratch space needs a real directory there; remove it", path)
		}
	}
	return nil
}

// Inside makes a temp directory beneath the checkout. Meanwhile it sweeps up after earlier runs there.
func Inside(root string, owner *fspath.Owner) (*Space, error) {
	s := &Space{state: filepath.Join(root, StateDir), owner: owner}
	if err := s.createInside(root); err != nil {
		_ = s.Remove()
		return nil, fmt.Errorf("cannot make scratch space in %q: %w; make the checkout writable, and remove its %s if another user owns that",
			s.state, cmp.Or(errors.Unwrap(err), err), StateDir)
	}
	return s, nil
}

func (s *Space) createInside(root string) error {
	checkout, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer checkout.Close()
	if err := ensureDir(checkout, StateDir); err != nil {
		return err
	}
	if s.parent, err = checkout.OpenRoot(StateDir); err != nil {
		return err
	}
	if err := ensureIgnored(s.parent); err != nil {
		return err
	}
	if err := ensureDir(s.parent, cacheDir); err != nil {
		return err
	}
	if err := s.claim(insideFamily); err != nil {
		return err
	}
	if err := s.makeFilesDir(); err != nil {
		return err
	}
	for _, fence := range catalog.Fences(root) {
		name := filepath.Join(s.name, fence.Name)
		if err := cmp.Or(s.parent.WriteFile(name, []byte(fence.Text), 0o644), chown(s.parent, s.owner, name)); err != nil {
			return err
		}
	}
	return chown(s.parent, s.owner, ".", cacheDir, s.name)
}

func ensureDir(parent *os.Root, name string) error {
	if err := parent.Mkdir(name, 0o777); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// ensureIgnored hides the state directory from git. An empty .gitignore is what
// a full disk leaves behind, so that is written again.
func ensureIgnored(state *os.Root) error {
	const name = ".gitignore"
	if info, err := state.Lstat(name); err == nil {
		if !info.Mode().IsRegular() || info.Size() > 0 {
			return nil
		}
		// Not written in place: it could be a hard link to a file outside.
		_ = state.Remove(name)
	}
	f, err := state.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil // a parallel run was first
	}
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.WriteString("*\n")
	return err
}
