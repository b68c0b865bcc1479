// Package contain replaces Ralph's internal package of that name: change the
// import path and nothing else.
//
// A wrapped command gets what `contain run` gives it: scratch space under the root,
// its provider's state, and no way to the servers outside. The line that [Policy.Wrap]
// returns starts this program again, and this package's init takes over from there.
package contain

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
)

func init() { launch.RunHelperOrReturn() }

// Errors to match with [errors.Is]. They are the values of package core.
var (
	ErrRootNotAbsolute        = core.ErrRootNotAbsolute
	ErrRootNotDirectory       = core.ErrRootNotDirectory
	ErrExtraPathNotAbsolute   = core.ErrGrantNotAbsolute
	ErrExtraPathTooBroad      = core.ErrGrantTooBroad
	ErrContainmentUnavailable = core.ErrContainmentUnavailable
)

// A Policy lists the paths that a command may change.
type Policy struct {
	Root          string
	ExtraWritable []string
}

// NewPolicy checks root and extra, and resolves their symlinks. An extra path
// need not exist yet.
func NewPolicy(root string, extra ...string) (Policy, error) {
	planned, err := plan.ForDirectories(root, extra, environ.Own())
	if err != nil {
		return Policy{}, err
	}
	p := Policy{Root: planned.Policy.Root()}
	for _, path := range extra {
		p.ExtraWritable = append(p.ExtraWritable, fspath.Resolve(path))
	}
	return p, nil
}

// Wrap returns a command line that runs name with args inside p. It checks p
// again, since a literal skips [NewPolicy], and creates each missing extra path
// as a private directory. It refuses a mode of a provider that cannot be contained.
func (p Policy) Wrap(name string, args []string) (string, []string, error) {
	planned, err := plan.ForDirectories(p.Root, p.ExtraWritable, environ.Own())
	if err != nil {
		return "", nil, err
	}
	if err := plan.Unsupported(); err != nil {
		return "", nil, err
	}
	policy, _, err := plan.Create(planned, nil)
	if err != nil {
		return "", nil, err
	}
	var writable []string
	for _, path := range p.ExtraWritable {
		writable = append(writable, fspath.Resolve(path))
	}
	return launch.Wrap(policy.Root(), writable, name, args)
}

// Available reports whether this machine can contain a command.
func Available() bool { return plan.Available() }

// MaybeRunHelper need not be called, since init has done its work before main begins.
func MaybeRunHelper(argv []string) (handled bool, err error) { return launch.MaybeRunHelper(argv) }
