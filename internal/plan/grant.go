package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// grant gathers and checks every request, and builds the policy from those that exist.
func (p *planner) grant() error {
	forProvider, directories, err := p.providerRequests()
	if err != nil {
		return err
	}
	forPresets, err := p.presetRequests()
	if err != nil {
		return err
	}
	return p.admit(slices.Concat(p.callerRequests(), forProvider, forPresets), directories, p.grantedElsewhere)
}

// admit checks requests for grants and for directories. elsewhere lists what
// other runs may write, where they could have planted a symlink.
func (p *planner) admit(requests, directories []request, elsewhere func() []string) (err error) {
	if len(requests) > core.MaxGrants {
		_, err := core.NewPolicy(p.settings.Root, make([]core.Grant, len(requests))...) // for its error
		return err
	}
	links := linkCheck{planner: p, requests: requests, elsewhere: elsewhere}
	if requests, err = p.keep(requests, p.checkNotHome); err != nil {
		return err
	}
	if requests, err = p.keep(requests, links.checkGrant); err != nil {
		return err
	}
	if err := p.build(requests); err != nil {
		return err
	}
	for _, r := range directories {
		if err := links.checkDirectory(r); err != nil {
			return p.settings.Config.blame(r.key, err)
		}
		p.Directories = append(p.Directories, r.route.Path)
	}
	return nil
}

// keep returns the requests that pass a check. If one that is not optional
// fails, so does the plan.
func (p *planner) keep(requests []request, check func(request) error) (kept []request, err error) {
	for _, r := range requests {
		switch err := check(r); {
		case err == nil:
			kept = append(kept, r)
		case r.optional:
			p.notice("running without a grant: %v", err)
		default:
			return nil, p.settings.Config.blame(r.key, err)
		}
	}
	return kept, nil
}

func (p *planner) checkNotHome(r request) error {
	if filepath.IsAbs(r.route.Path) && fspath.Within(r.route.Path, p.home) {
		return fmt.Errorf("%w: %q would open the home directory (HOME is %q); grant a directory beneath it",
			core.ErrGrantTooBroad, r.route.Path, p.env.Home)
	}
	return nil
}

// build makes the policy. Nearly always core takes all the requests at once.
// Only if it does not are they tried one by one, to find which it objects to.
func (p *planner) build(requests []request) (err error) {
	if p.Policy, err = p.newPolicy(withoutRedundant(requests)); err == nil {
		return nil
	}
	if _, err := p.newPolicy(nil); err != nil {
		return err
	}
	requests, err = p.keep(requests, func(r request) error {
		_, err := p.newPolicy([]request{r})
		return err
	})
	if err == nil {
		p.Policy, err = p.newPolicy(withoutRedundant(requests))
	}
	return err
}

// newPolicy grants the requests that exist, and leaves in p.missing those to create.
func (p *planner) newPolicy(requests []request) (core.Policy, error) {
	var existing []core.Grant
	p.missing = nil
	for _, r := range requests {
		if r.IfMissing == catalog.Refuse || !fspath.IsMissing(r.route.Path) {
			existing = append(existing, r.grant())
			continue
		}
		isListed := slices.ContainsFunc(p.missing, func(m request) bool { return m.route.Path == r.route.Path })
		if r.IfMissing != catalog.Skip && !isListed {
			p.missing = append(p.missing, r)
		}
	}
	return core.NewPolicy(p.settings.Root, existing...)
}

// withoutRedundant drops each optional request that lies beneath another request.
func withoutRedundant(requests []request) []request {
	return slices.DeleteFunc(slices.Clone(requests), func(inner request) bool {
		return inner.optional && slices.ContainsFunc(requests, func(outer request) bool {
			holds := outer.route.Path != inner.route.Path && fspath.Within(outer.route.Path, inner.route.Path)
			return holds && (outer.IfMissing != catalog.Skip || !fspath.IsMissing(outer.route.Path))
		})
	})
}
