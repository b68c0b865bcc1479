package ralphint

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/contain/contain/ralphint/internal/draft"
)

const (
	stateDir = ".contain"
	cacheDir = "cache"
)

// scratch is one run's temp directory. A provider can plant symlinks around
// it and this process is not confined, so every change goes through os.Root.
type scratch struct {
	state *os.Root
	name  string
}

// checkScratch gives a clear refusal; os.Root is what makes a symlink harmless.
func checkScratch(root string) error {
	for _, path := range []string{filepath.Join(root, stateDir), filepath.Join(root, stateDir, cacheDir)} {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			return fmt.Errorf("%q is a symlink or a file, but scratch space needs a real directory there; remove it", path)
		}
	}
	return nil
}

func newScratch(root string, owner *draft.Owner) (*scratch, error) {
	s := &scratch{}
	if err := s.create(root, owner); err != nil {
		if s.state != nil {
			s.state.Close()
		}
		return nil, fmt.Errorf("cannot make scratch space in %q: %w; make the checkout writable, and remove its %s if another user owns that",
			filepath.Join(root, stateDir), errors.Unwrap(err), stateDir)
	}
	return s, nil
}

func (s *scratch) create(root string, owner *draft.Owner) error {
	checkout, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer checkout.Close()
	if err := checkout.Mkdir(stateDir, 0o777); failed(err) {
		return err
	}
	if s.state, err = checkout.OpenRoot(stateDir); err != nil {
		return err
	}
	ignore, err := s.state.OpenFile(".gitignore", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = ignore.WriteString("*\n")
		ignore.Close()
	}
	if failed(err) {
		return err
	}
	if err := s.state.Mkdir(cacheDir, 0o777); failed(err) {
		return err
	}
	// The name is short because a socket's path must fit in about 100 bytes.
	for err = fs.ErrExist; errors.Is(err, fs.ErrExist); {
		s.name = fmt.Sprintf("%06x", rand.N(1<<24))
		err = s.state.Mkdir(s.name, 0o700)
	}
	for _, name := range []string{".", cacheDir, s.name} {
		if err == nil && owner != nil {
			err = s.state.Lchown(name, owner.UID, owner.GID)
		}
	}
	return err
}

func failed(err error) bool { return err != nil && !errors.Is(err, fs.ErrExist) }

func (s *scratch) remove() error {
	defer s.state.Close()
	if s.state.RemoveAll(s.name) == nil {
		return nil
	}
	unlock(s.state, s.name)
	return s.state.RemoveAll(s.name)
}

// unlock makes a tree's directories writable; Go's module cache, for one, is not.
func unlock(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() || parent.Chmod(name, 0o700) != nil {
		return
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer dir.Close()
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		unlock(dir, entry.Name())
	}
}
