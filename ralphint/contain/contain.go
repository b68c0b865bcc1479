// Package contain replaces Ralph's internal package of that name: change the
// import path and nothing else.
//
// It only rewrites a command line. For scratch space, admission and events, see
// Start in the package above.
package contain

import (
	"os"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
	"github.com/contain/contain/ralphint/internal/platform"
)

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
	d, err := Policy{root, extra}.draft()
	if err != nil {
		return Policy{}, err
	}
	p := Policy{Root: d.Policy.Root()}
	for _, path := range extra {
		p.ExtraWritable = append(p.ExtraWritable, draft.Follow(path).Path)
	}
	return p, nil
}

// Wrap returns a command line that runs name with args inside p. It checks p
// again, since a literal skips [NewPolicy], and creates each missing extra path
// as a private directory.
func (p Policy) Wrap(name string, args []string) (string, []string, error) {
	d, err := p.draft()
	if err != nil {
		return "", nil, err
	}
	if err := platform.Unsupported(); err != nil {
		return "", nil, err
	}
	policy, err := d.Create(nil)
	if err != nil {
		return "", nil, err
	}
	return platform.Backend().Wrap(policy, name, args)
}

func (p Policy) draft() (draft.Draft, error) {
	r := draft.Request{Root: p.Root}
	r.Home, _ = os.UserHomeDir()
	for _, path := range p.ExtraWritable {
		r.Grants = append(r.Grants, core.Grant{Path: path, Kind: core.KindDirectory, Origin: core.OriginBinding})
	}
	return draft.New(r)
}

// Available reports whether this machine can contain a command.
func Available() bool { return platform.Available() }

// MaybeRunHelper must be the first call in main, given os.Args. If it reports
// handled, this process was started by [Policy.Wrap] and failed to become the
// command: print err and exit with a non-zero status.
func MaybeRunHelper(argv []string) (handled bool, err error) { return platform.MaybeRunHelper(argv) }
