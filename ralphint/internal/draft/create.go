package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/core"
)

// An Owner is the user who gets new files. Nil means this process's user.
type Owner struct{ UID, GID int }

// Create makes the missing paths, private to owner, and returns the full policy.
func (d Draft) Create(owner *Owner) (core.Policy, error) {
	for _, dir := range d.Directories {
		if err := create(dir, core.KindDirectory, owner); err != nil {
			return core.Policy{}, err
		}
	}
	if len(d.Missing) == 0 {
		return d.Policy, nil
	}
	for _, g := range d.Missing {
		if err := create(g.Path, g.Kind, owner); err != nil {
			return core.Policy{}, err
		}
	}
	p, err := core.NewPolicy(d.Policy.Root(), append(d.Policy.Grants()[1:], d.Missing...)...)
	if err != nil {
		return core.Policy{}, err
	}
	return p.Accept(d.Policy.AcceptedGaps()...)
}

func create(path string, kind core.Kind, owner *Owner) (err error) {
	if !IsMissing(path) {
		return nil
	}
	if parent := filepath.Dir(path); parent != path {
		if err := create(parent, core.KindDirectory, owner); err != nil {
			return err
		}
	}
	if kind == core.KindDirectory {
		err = os.Mkdir(path, 0o700)
	} else if f, openErr := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); openErr != nil {
		err = openErr
	} else {
		err = f.Close()
	}
	if err == nil && owner != nil {
		err = os.Lchown(path, owner.UID, owner.GID)
	}
	// A parallel run may have been first.
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: cannot create %q: %w; create it first, or drop it", core.ErrGrantUnresolvable, path, errors.Unwrap(err))
	}
	return nil
}
