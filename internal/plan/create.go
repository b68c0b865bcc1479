package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// Create makes the missing paths, private to owner, and returns the full policy
// with the extra grants. The notices tell of optional paths that could not be made.
func Create(p Plan, owner *fspath.Owner, extra ...core.Grant) (policy core.Policy, notices []string, err error) {
	for _, dir := range p.Directories {
		if err := fspath.MakeDir(dir, owner); err != nil {
			return core.Policy{}, nil, createError(dir, err)
		}
	}
	p.writeFirstFiles(owner)
	var created []core.Grant
	var skipped []error
	for _, r := range p.toCreate {
		switch err := r.create(owner); {
		case err == nil:
			created = append(created, r.missingGrant())
		case r.optional:
			skipped = append(skipped, err)
		default:
			return core.Policy{}, nil, err
		}
	}
	if len(skipped) > 0 {
		notices = []string{fmt.Sprintf("running without %d of the profile's grants: %v", len(skipped), skipped[0])}
	}
	grants := slices.Concat(created, extra)
	if len(grants) == 0 {
		return p.Policy, notices, nil
	}
	policy, err = p.Policy.With(grants...)
	return policy, notices, err
}

func (r request) create(owner *fspath.Owner) error {
	create := fspath.MakeDir
	if r.IfMissing == catalog.CreateFile {
		create = fspath.MakeFile
	}
	if err := create(r.route.Path, owner); err != nil {
		return createError(r.route.Path, err)
	}
	return nil
}

func createError(path string, err error) error {
	return fmt.Errorf("%w: cannot create %q: %w; create it first, or drop it", core.ErrGrantUnresolvable, path, errors.Unwrap(err))
}
