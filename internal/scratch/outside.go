package scratch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A run outside the checkout has BASE/contain.XXXXXXXX/tmp. Only tmp is granted.
// The run holds a lock on the directory above it, which tells a later run's
// sweep that it is alive.
const (
	outsidePrefix = "contain."
	outsideDigits = 8
	outsideChild  = "tmp"

	// maxShortBase leaves a socket beneath the temp directory some 50 bytes of its own.
	maxShortBase = 32
)

// Base returns the resolved directory in which a run in root makes its temp
// directory: the user's TMPDIR if that is short and outside the checkout, and
// otherwise /tmp.
func Base(e environ.Env, root string) string {
	own := fspath.Resolve(e.Get("TMPDIR"))
	usable := filepath.IsAbs(own) && fspath.IsDir(own) && !fspath.Within(root, own)
	// Inside another run, its temp directory is the only writable one.
	nested := e.Get(RootVariable) != ""
	if usable && (len(own) <= maxShortBase || nested) {
		return own
	}
	return fspath.Resolve("/tmp")
}

// OutsidePattern is what a temp directory in base looks like.
func OutsidePattern(base string) string {
	return filepath.Join(base, outsidePrefix+strings.Repeat("X", outsideDigits), outsideChild)
}

// Outside makes a temp directory in base. Meanwhile it removes those that
// killed runs have left there.
func Outside(base string, owner *fspath.Owner) (*Space, error) {
	s := &Space{}
	if err := s.createOutside(base, owner); err != nil {
		_ = s.Remove()
		return nil, fmt.Errorf("cannot make scratch space in %q: %w; set TMPDIR to a short, writable directory, or pass --scratch inside", base, err)
	}
	s.swept = make(chan struct{})
	go func() {
		defer close(s.swept)
		sweep(s.parent, s.name)
	}()
	return s, nil
}

func (s *Space) createOutside(base string, owner *fspath.Owner) (err error) {
	if s.parent, err = os.OpenRoot(base); err != nil {
		return err
	}
	newName := func() string { return fmt.Sprintf("%s%0*x", outsidePrefix, outsideDigits, rand.Uint32()) }
	for s.lock == nil {
		name, err := makeUnique(s.parent, newName)
		if err != nil {
			return err
		}
		// Until it is locked, another run's sweep may take it. Then try again.
		s.lock, err = lock(s.parent, name)
		if errors.Is(err, errTaken) {
			continue
		}
		s.name = name
		if err != nil {
			return err
		}
	}
	child := filepath.Join(s.name, outsideChild)
	s.Dir = filepath.Join(base, child)
	if err := s.parent.Mkdir(child, 0o700); err != nil || owner == nil {
		return err
	}
	// The command's user has to pass through the locked directory.
	return errors.Join(s.lock.Chmod(0o711), chown(s.parent, owner, child))
}
