// Package wire is the one place where a policy becomes the helper's arguments,
// and where those become a policy again.
//
// Each restriction has a flag of its own, and a helper refuses a flag that it
// does not know, so it never runs a policy that it half understands.
package wire

import (
	"fmt"
	"os"
	"slices"

	"github.com/contain/contain/core"
)

// A Request is the helper's command line, after the sentinel.
type Request struct {
	Program string // if empty, Command[0] is looked up
	Command []string

	root         string
	gaps         []core.Gap
	restrictions core.Restrictions

	// The paths of a checked request come from a policy, which resolved them. If
	// one leads elsewhere now, it was replaced, perhaps by an earlier command.
	checked bool
	writes  []string // in a checked request, only the grants that were no directories
	dirs    []string // the other grants of a checked request

	// The too-broad rule protects HOME and TMPDIR. A host may point both into the
	// checkout for the command, so it passes its own values along.
	home, tmpdir *string
}

// NewRequest returns the checked request that runs command inside p.
func NewRequest(p core.Policy, program string, command []string) Request {
	home, tmpdir := os.Getenv("HOME"), os.Getenv("TMPDIR")
	r := Request{
		Program: program, Command: command,
		root: p.Root(), gaps: p.AcceptedGaps(), restrictions: p.Restrictions(),
		checked: true, home: &home, tmpdir: &tmpdir,
	}
	for _, g := range p.Grants()[1:] {
		if g.Kind == core.KindDirectory {
			r.dirs = append(r.dirs, g.Path)
		} else {
			r.writes = append(r.writes, g.Path)
		}
	}
	return r
}

// Policy checks the paths as any caller's would be. It changes the environment.
func (r Request) Policy() (core.Policy, error) {
	for name, value := range map[string]*string{"HOME": r.home, "TMPDIR": r.tmpdir} {
		if value == nil {
			continue
		}
		if err := os.Setenv(name, *value); err != nil {
			return core.Policy{}, err
		}
	}
	var grants []core.Grant
	for _, path := range slices.Concat(r.writes, r.dirs) {
		grants = append(grants, core.Grant{Path: path})
	}
	p, err := core.NewPolicy(r.root, grants...)
	if err != nil {
		return core.Policy{}, err
	}
	if p, err = p.Restrict(r.restrictions); err != nil {
		return core.Policy{}, err
	}
	if r.checked {
		if err := r.unchangedIn(p); err != nil {
			return core.Policy{}, err
		}
	}
	return p.Accept(r.gaps...)
}

// unchangedIn fails unless every path of r resolved to itself in p, and no file
// has become a directory, which would open all that is beneath it.
func (r Request) unchangedIn(p core.Policy) error {
	changed := func(kind error, path, what string) error {
		return fmt.Errorf("%w: %q has become %s since it was checked; build the policy again", kind, path, what)
	}
	kinds := map[string]core.Kind{}
	for _, g := range p.Grants() {
		kinds[g.Path] = g.Kind
	}
	if p.Root() != r.root {
		return changed(core.ErrGrantUnresolvable, r.root, "a symlink")
	}
	for _, path := range slices.Concat(r.writes, r.dirs) {
		if kinds[path] == "" {
			return changed(core.ErrGrantUnresolvable, path, "a symlink")
		}
	}
	for _, path := range r.writes {
		if kinds[path] == core.KindDirectory {
			return changed(core.ErrGrantUnresolvable, path, "a directory")
		}
	}
	resolved := requiredPaths(p.Restrictions())
	for i, path := range requiredPaths(r.restrictions) {
		if resolved[i] != path {
			return changed(core.ErrRestrictionInvalid, path, "a symlink")
		}
	}
	return nil
}

// requiredPaths lists the paths that [core.Policy.Restrict] never drops, in order.
func requiredPaths(r core.Restrictions) []string {
	return slices.Concat([]string{r.PrivateTempDir}, r.Sockets, protectedPaths(r.Protected, false), protectedPaths(r.Hidden, false))
}

func protectedPaths(protections []core.Protection, optional bool) []string {
	var paths []string
	for _, protection := range protections {
		if protection.Optional == optional {
			paths = append(paths, protection.Path)
		}
	}
	return paths
}
