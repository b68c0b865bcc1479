package scratch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// privateWork is the overlay's own directory. The backend makes it, and filesDir
// too; see [core.Restrictions].
const privateWork = "work"

var privateFamily = family{prefix: "contain-tmp.", digits: 8, entries: []string{filesDir, privateWork, keptMark}}

func privateBases(e environ.Env) []string {
	return []string{fspath.Resolve(catalog.OwnState(e, "tmp")), fspath.Resolve("/var/tmp")}
}

func canStorePrivate(base string, p core.Policy) bool {
	// Beneath /tmp, the overlay would meet itself and give errors to `find /tmp`.
	usable := filepath.IsAbs(base) && !p.Covers(base) && !fspath.Within(fspath.Resolve("/tmp"), base)
	return usable && canHoldOverlay(fspath.NearestExisting(base))
}

// PrivateTempSite returns a directory that exists, on the file system where
// [Private] would make the store. It is "" if there is none.
func PrivateTempSite(e environ.Env, p core.Policy) string {
	for _, base := range privateBases(e) {
		if canStorePrivate(base, p) {
			return fspath.NearestExisting(base)
		}
	}
	return ""
}

// Private makes the space that stores what a command writes to its private /tmp: in
// contain's own state, or else in /var/tmp. It returns nil if neither can hold it.
func Private(e environ.Env, p core.Policy, owner *fspath.Owner) *Space {
	for _, base := range privateBases(e) {
		if !canStorePrivate(base, p) || fspath.MakeDir(base, owner) != nil {
			continue
		}
		s := &Space{owner: owner}
		if s.createPrivate(base) == nil {
			return s
		}
		_ = s.Remove()
	}
	return nil
}

// InState makes a space in contain's own state, to which files in the home can be moved.
func InState(e environ.Env) (*Space, error) {
	s, base := new(Space), privateBases(e)[0]
	if err := cmp.Or(fspath.MakeDir(base, nil), s.createPrivate(base)); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, s.makeFilesDir()
}

func (s *Space) createPrivate(base string) (err error) {
	if s.parent, err = os.OpenRoot(base); err != nil {
		return err
	}
	if err := s.claim(privateFamily); err != nil {
		return err
	}
	return chown(s.parent, s.owner, s.name)
}

// Parent is the directory above s.Dir. That of a private space is the value for [core.Restrictions.PrivateTempDir].
func (s *Space) Parent() string { return filepath.Dir(s.Dir) }
