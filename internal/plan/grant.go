package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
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
		_, err := core.NewPolicy(p.ContainmentRoot, make([]core.Grant, len(requests))...) // for its error
		return err
	}
	links := linkCheck{planner: p, requests: requests, elsewhere: elsewhere}
	if requests, err = p.keep(requests, p.checkNotHome); err != nil {
		return err
	}
	if requests, err = p.keep(requests, links.checkGrant); err != nil {
		return err
	}
	p.asked = requests
	if err := p.build(requests); err != nil {
		return err
	}
	for _, r := range directories {
		if err := links.checkDirectory(r); err != nil {
			return p.source.Blame(r.key, err)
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
			return nil, p.source.Blame(r.key, err)
		}
	}
	return kept, nil
}

func (p *planner) checkNotHome(r request) error {
	if filepath.IsAbs(r.route.Path) && fspath.Within(r.route.Path, p.home) {
		return fmt.Errorf("%w: %q would open the home directory (HOME is %q); grant a directory beneath it",
			core.ErrGrantTooBroad, r.route.Path, p.Env.Home)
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

// newPolicy grants the requests that exist, and leaves in p.toCreate those to create.
func (p *planner) newPolicy(requests []request) (core.Policy, error) {
	var existing []core.Grant
	p.toCreate = nil
	for _, r := range requests {
		if r.IfMissing == catalog.Refuse || !fspath.IsMissing(r.route.Path) {
			existing = append(existing, r.grant())
			continue
		}
		isListed := slices.ContainsFunc(p.toCreate, func(m request) bool { return m.route.Path == r.route.Path })
		if r.IfMissing != catalog.Skip && !isListed {
			p.toCreate = append(p.toCreate, r)
		}
	}
	return core.NewPolicy(p.ContainmentRoot, existing...)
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

// listGrants fills in Missing and Grants.
func (p *planner) listGrants() {
	for _, r := range p.toCreate {
		p.Missing = append(p.Missing, r.missingGrant())
	}
	if p.Scratch == config.ScratchOutside {
		p.Missing = append(p.Missing, ScratchGrant(p.TempDir))
	}
	existing := p.Policy.Grants()
	for i, g := range slices.Concat(existing, p.Missing) {
		grant := Grant{Grant: g, Missing: i >= len(existing)}
		if j := slices.IndexFunc(p.asked, func(r request) bool { return r.route.Path == g.Path && r.origin == g.Origin }); j >= 0 {
			grant.From = p.asked[j].from
		}
		p.Grants = append(p.Grants, grant)
	}
}
