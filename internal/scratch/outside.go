package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A run outside the checkout has BASE/contain.XXXXXXXX/tmp. Only tmp is granted,
// so the command cannot replace the locked directory above it.
const (
	outsideChild = "tmp"

	// maxShortBase leaves a socket beneath the temp directory some 50 bytes of its own.
	maxShortBase = 32
)

var outsideFamily = family{prefix: "contain.", entries: []string{outsideChild}, isDone: func(path string, _ os.FileInfo) bool {
	// A command can outlive the process that held its lock.
	return !anyProcessHas("TMPDIR=" + filepath.Join(path, outsideChild))
}}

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
func OutsidePattern(base string) string {
	return filepath.Join(base, outsideFamily.prefix+strings.Repeat("X", nameDigits), outsideChild)
}

// Outside makes a temp directory in base. Meanwhile it removes those that
// killed runs have left there.
func Outside(base string, owner *fspath.Owner) (*Space, error) {
	s := &Space{}
	if err := s.createOutside(base, owner); err != nil {
		_ = s.Remove()
		return nil, fmt.Errorf("cannot make scratch space in %q: %w; set TMPDIR to a short, writable directory, or pass --scratch inside", base, err)
	}
	return s, nil
}

func (s *Space) createOutside(base string, owner *fspath.Owner) error {
	if err := s.claim(base, outsideFamily); err != nil {
		return err
	}
	child := filepath.Join(s.name, outsideChild)
	s.Dir = filepath.Join(base, child)
	if err := s.parent.Mkdir(child, 0o700); err != nil || owner == nil {
		return err
	}
	// The command's user has to pass through the locked directory.
	return errors.Join(s.lock.Chmod(0o711), chown(s.parent, owner, child))
}
