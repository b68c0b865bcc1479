package plan

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/fspath"
)

// restrict adds the policy's restrictions.
func (p *planner) restrict() error {
	protected, err := p.protections()
	if err != nil {
		return err
	}
	privateTemp := p.privateTemp()
	optional, variables := p.presetProtections()
	if canProtect := p.Namespaces.On() || runtime.GOOS != "linux"; canProtect {
		protected = append(protected, p.withinLimit(optional)...)
		p.setVariables(variables)
	}
	r := core.Restrictions{
		Namespaces:     p.Namespaces,
		PrivateTemp:    privateTemp,
		Protected:      protected,
		IsolateSignals: p.IsolateSignals,
		IsolateSockets: p.IsolateSockets,
	}
	if privateTemp.On() {
		r.PrivateTempHidden = catalog.HiddenSockets(p.Env)
	}
	if err := p.planSockets(&r); err != nil {
		return err
	}
	p.Policy, err = p.Policy.Restrict(r)
	return err
}

func (p *planner) presetProtections() (protected []core.Protection, variables []catalog.Variable) {
	for _, preset := range p.presets {
		if preset.Protects != nil {
			paths, more := preset.Protects(p.site())
			protected, variables = append(protected, paths...), append(variables, more...)
		}
	}
	return protected, variables
}

// withinLimit keeps the first of the presets' protections, and leaves the rest of
// a policy's limit to the user's own paths and to sockets.
func (p *planner) withinLimit(optional []core.Protection) []core.Protection {
	const limit = core.MaxGrants - 64
	if len(optional) <= limit {
		return optional
	}
	p.notice("only %d of the %d paths that presets keep read-only fit in a policy, so the command can change %q and the later ones; "+
		"remove the worktrees that you no longer need", limit, len(optional), optional[limit].Path)
	return optional[:limit]
}

// privateTemp is required if its preset was asked for, and used where it works
// if the profile brought it.
func (p *planner) privateTemp() core.Mode {
	i := slices.IndexFunc(p.presets, func(preset catalog.Preset) bool { return preset.PrivateTemp })
	switch {
	case i < 0:
		return core.ModeOff
	case p.asksFor(p.presets[i]):
		return core.ModeRequire
	}
	return core.ModeAuto
}

// protections returns the paths that the user wants read-only.
func (p *planner) protections() (protected []core.Protection, err error) {
	var wanted []config.Entry
	for _, path := range p.Protect {
		wanted = append(wanted, config.Entry{Path: path, Reason: "named by the caller"})
	}
	for _, entry := range p.source.Protect {
		// One line of the config serves many checkouts, and not each has the path.
		entry.Path = fspath.Join(p.Root, p.Env.Expand(entry.Path))
		if fspath.IsMissing(entry.Path) {
			p.notice("%q does not exist, so it is not protected, and the command can create it (config key %s)", entry.Path, entry.Key)
			continue
		}
		wanted = append(wanted, entry)
	}
	for _, entry := range wanted {
		route := fspath.Follow(entry.Path)
		if i := slices.IndexFunc(route.Links, p.Covers); i >= 0 {
			return nil, p.source.Blame(entry.Key, fmt.Errorf("%w: the protected path %q leads through the symlink %q, "+
				"which the command could replace; name %q instead", core.ErrRestrictionInvalid, entry.Path, route.Links[i], route.Path))
		}
		protected = append(protected, core.Protection{Path: entry.Path, Reason: entry.Reason})
	}
	return protected, nil
}
