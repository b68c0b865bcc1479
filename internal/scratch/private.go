package scratch

import (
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

// A PrivateTemp stores what a command writes to its private /tmp.
type PrivateTemp struct {
	space Space
}

// NewPrivateTemp makes the store in contain's own state, or else in /var/tmp, and
// removes old ones there. It returns nil if neither can hold it.
func NewPrivateTemp(e environ.Env, p core.Policy, owner *fspath.Owner) *PrivateTemp {
	for _, base := range privateBases(e) {
		// Beneath /tmp, the overlay would meet itself and give errors to `find /tmp`.
		usable := filepath.IsAbs(base) && !p.Covers(base) && !fspath.Within(fspath.Resolve("/tmp"), base)
		if !usable || !canHoldOverlay(fspath.NearestExisting(base)) || fspath.MakeDir(base, owner) != nil {
			continue
		}
		t := new(PrivateTemp)
		if t.space.createPrivate(base, owner) == nil {
			return t
		}
		_ = t.space.Remove()
	}
	return nil
}

func (s *Space) createPrivate(base string, owner *fspath.Owner) (err error) {
	if s.parent, err = os.OpenRoot(base); err != nil {
		return err
	}
	if err := s.claim(privateFamily); err != nil {
		return err
	}
	return chown(s.parent, owner, s.name)
}

// Dir is the value for [core.Restrictions.PrivateTempDir].
func (t *PrivateTemp) Dir() string { return filepath.Dir(t.space.Dir) }

// Finish is the package's [Finish].
func (t *PrivateTemp) Finish() (notices []string) { return Finish(&t.space) }
