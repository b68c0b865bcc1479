package core

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// MaxGrants is the most grants that a policy takes, besides its root.
const MaxGrants = 512

// A Policy lists what a contained process tree may change: a root directory
// and a few grants. It is immutable, and backends refuse the zero value.
//
// A Policy does not stop network traffic, a deliberate attack, or reads of what
// it does not hide. Nor does it stop a change made through a descriptor that the
// caller passes in, by a daemon reached over a socket, or through a hard link
// that already joins a writable directory to an outside file.
type Policy struct {
	grants       []Grant // the root comes first
	accepted     []Gap
	restrictions Restrictions
}

// NewPolicy returns a policy for root and grants. Every path must be absolute
// and exist. Symlinks are resolved, since the kernel judges a link's target.
//
// A path is too broad if it is, or contains, the home directory, a shared temp
// directory or /dev. A directory beneath those is fine.
func NewPolicy(root string, grants ...Grant) (Policy, error) {
	if err := checkGrantCount(len(grants)); err != nil {
		return Policy{}, err
	}
	broad := broadPlaces()
	first, err := resolveRoot(root, broad)
	if err != nil {
		return Policy{}, err
	}
	return Policy{grants: []Grant{first}}.with(grants, broad)
}

// With returns a copy of p that has further grants, checked as by [NewPolicy].
func (p Policy) With(grants ...Grant) (Policy, error) {
	if len(p.grants) == 0 {
		return Policy{}, ErrZeroPolicy
	}
	if err := checkGrantCount(len(p.grants) - 1 + len(grants)); err != nil {
		return Policy{}, err
	}
	return p.with(grants, broadPlaces())
}

func (p Policy) with(grants []Grant, broad places) (Policy, error) {
	p.grants = slices.Clone(p.grants)
	for _, g := range grants {
		g, err := resolveGrant(g, broad)
		if err != nil {
			return Policy{}, err
		}
		if !slices.ContainsFunc(p.grants, func(have Grant) bool { return have.Path == g.Path }) {
			p.grants = append(p.grants, g)
		}
	}
	return p, nil
}

func checkGrantCount(count int) error {
	if count > MaxGrants {
		return fmt.Errorf("%w: got %d, and the limit is %d; grant a directory that holds several of them",
			ErrTooManyGrants, count, MaxGrants)
	}
	return nil
}

// Accept returns a copy of p that runs with the given gaps open.
func (p Policy) Accept(gaps ...Gap) (Policy, error) {
	for _, gap := range gaps {
		if !slices.Contains(Gaps(), gap) {
			return Policy{}, fmt.Errorf("%w %q: choose from %v", ErrUnknownGap, gap, Gaps())
		}
	}
	if len(p.grants) == 0 {
		return Policy{}, ErrZeroPolicy
	}
	p.accepted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.accepted, gaps))))
	return p, nil
}

// Restrict returns a copy of p with r in place of its restrictions. Every path
// in r must be absolute, and exist unless its field says otherwise. Symlinks
// are resolved, but a protected or hidden path may not lead through one in a grant.
func (p Policy) Restrict(r Restrictions) (Policy, error) {
	if len(p.grants) == 0 {
		return Policy{}, ErrZeroPolicy
	}
	for _, protection := range slices.Concat(r.Protected, r.Hidden) {
		if protection.Optional {
			continue
		}
		if link := p.replaceableLink(protection.Path); link != "" {
			return Policy{}, fmt.Errorf("%w: the protected path %q leads through the symlink %q, which the command could replace; "+
				"name its target, or the directory that holds the link", ErrRestrictionInvalid, protection.Path, link)
		}
	}
	r, err := r.resolved()
	if err != nil {
		return Policy{}, err
	}
	for _, hidden := range r.Hidden {
		if _, holdsRoot := respell(hidden.Path, p.Root()); holdsRoot {
			return Policy{}, fmt.Errorf("%w: the hidden path %q holds the root; name the paths in it that are secret", ErrRestrictionInvalid, hidden.Path)
		}
	}
	p.restrictions = r
	return p, nil
}

// Check is what a backend calls first, with the features that it knows. It
// returns [ErrZeroPolicy] unless p came from [NewPolicy], and
// [ErrUnknownFeature] if p uses any other feature.
func (p Policy) Check(known ...Feature) error {
	if len(p.grants) == 0 {
		return ErrZeroPolicy
	}
	for _, feature := range p.restrictions.Features() {
		if !slices.Contains(known, feature) {
			return fmt.Errorf("%w: %w %q; update the backend, or drop that restriction", ErrContainmentUnavailable, ErrUnknownFeature, feature)
		}
	}
	return nil
}

// Restrictions returns the policy's restrictions, with their paths resolved.
func (p Policy) Restrictions() Restrictions { return p.restrictions.clone() }

// Root returns the resolved root.
func (p Policy) Root() string {
	if len(p.grants) == 0 {
		return ""
	}
	return p.grants[0].Path
}

// Grants returns the root, then each distinct grant, all resolved.
func (p Policy) Grants() []Grant { return slices.Clone(p.grants) }

// AcceptedGaps returns the accepted gaps in alphabetical order.
func (p Policy) AcceptedGaps() []Gap { return slices.Clone(p.accepted) }

// Covers reports whether path, which must be absolute and resolved, is a grant
// or lies beneath one. It compares names and ignores restrictions, so it suits
// advice, not enforcement.
func (p Policy) Covers(path string) bool {
	return slices.ContainsFunc(p.grants, func(g Grant) bool {
		if g.Kind == KindDirectory && runtime.GOOS == "darwin" {
			_, inside := respell(g.Path, path) // one directory has several spellings there
			return inside
		}
		return path == g.Path || g.Kind == KindDirectory && within(g.Path, path)
	})
}

// within reports whether the clean path is dir or lies beneath it.
func within(dir, path string) bool {
	const sep = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, sep)+sep)
}
