package core

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// MaxGrants is the most grants that a policy takes, besides its root.
const MaxGrants = 512

// A Policy lists what a contained process tree may change: a root directory
// and a few grants. It is immutable, and backends refuse the zero value.
//
// A Policy does not stop reads, network traffic or a deliberate attack. Nor
// does it stop a change made through a descriptor that the caller passes in,
// by a daemon reached over a socket, or through a hard link that already joins
// a writable directory to an outside file.
type Policy struct {
	grants   []Grant // the root comes first
	accepted []Gap
}

// NewPolicy returns a policy for root and grants. Every path must be absolute
// and exist. Symlinks are resolved, since the kernel judges a link's target.
//
// A path is too broad if it is, or contains, the home directory, a shared temp
// directory or /dev. A directory beneath those is fine.
func NewPolicy(root string, grants ...Grant) (Policy, error) {
	if len(grants) > MaxGrants {
		return Policy{}, fmt.Errorf("%w: got %d, and the limit is %d; grant a directory that holds several of them",
			ErrTooManyGrants, len(grants), MaxGrants)
	}
	broad := broadPlaces()
	first, err := resolveRoot(root, broad)
	if err != nil {
		return Policy{}, err
	}
	p := Policy{grants: []Grant{first}}
	for _, g := range grants {
		if g, err = resolveGrant(g, broad); err != nil {
			return Policy{}, err
		}
		if !slices.ContainsFunc(p.grants, func(have Grant) bool { return have.Path == g.Path }) {
			p.grants = append(p.grants, g)
		}
	}
	return p, nil
}

// Accept returns a copy of p that runs with the given gaps open.
func (p Policy) Accept(gaps ...Gap) (Policy, error) {
	for _, gap := range gaps {
		if gap != GapMetadata && gap != GapTruncate {
			return Policy{}, fmt.Errorf("%w %q: the gaps are %s and %s", ErrUnknownGap, gap, GapMetadata, GapTruncate)
		}
	}
	p.accepted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.accepted, gaps))))
	return p, p.Err()
}

// Err returns [ErrZeroPolicy] unless p came from [NewPolicy].
func (p Policy) Err() error {
	if len(p.grants) == 0 {
		return ErrZeroPolicy
	}
	return nil
}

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
// or lies beneath one. It compares text, so it suits advice, not enforcement.
func (p Policy) Covers(path string) bool {
	return slices.ContainsFunc(p.grants, func(g Grant) bool {
		return path == g.Path || g.Kind == KindDirectory && within(g.Path, path)
	})
}

// within reports whether the clean path is dir or lies beneath it.
func within(dir, path string) bool {
	const sep = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, sep)+sep)
}
