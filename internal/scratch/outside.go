package scratch

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// maxShortBase leaves a socket beneath the temp directory some 50 bytes of its own.
const maxShortBase = 32

// Only tmp is granted, so the command cannot replace the locked directory above it.
var outsideFamily = family{prefix: "contain.", digits: 8, entries: []string{filesDir, keptMark}}

// Base returns the resolved directory in which a run in root makes its temp
// directory: the user's TMPDIR if that is short and outside the checkout, and
// otherwise /tmp.
func Base(e environ.Env, root string) string {
	own := fspath.Resolve(e.Get("TMPDIR"))
	// Inside another run, its temp directory is the only writable one.
	nested := e.Get(RootVariable) != ""
	suitable := len(own) <= maxShortBase && !fspath.Within(root, own)
	if filepath.IsAbs(own) && fspath.IsDir(own) && (suitable || nested) {
		return own
	}
	return fspath.Resolve("/tmp")
}

// OutsidePattern is what a temp directory in base looks like.
func OutsidePattern(base string) string { return outsideFamily.pattern(base) }

// Outside makes a temp directory in base. Meanwhile it sweeps up after earlier runs there.
func Outside(base string, owner *fspath.Owner) (*Space, error) {
	s := &Space{owner: owner}
	if err := s.createOutside(base); err != nil {
		_ = s.Remove()
		return nil, fmt.Errorf("cannot make scratch space in %q: %w; set TMPDIR to a short, writable directory, or pass --scratch inside", base, err)
	}
	return s, nil
}

func (s *Space) createOutside(base string) (err error) {
	if s.parent, err = os.OpenRoot(base); err != nil {
		return err
	}
	if err := s.claim(outsideFamily); err != nil {
		return err
	}
	return s.makeFilesDir()
}
