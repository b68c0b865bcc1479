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
	hidden, err := p.hiddenPaths()
	if err != nil {
		return err
	}
	privateTemp := p.privateTemp()
	optional, variables := p.presetProtections()
	if others, more := catalog.OtherWorktrees(p.call()); len(others) > 0 {
		optional, variables = append(optional, others...), append(variables, more...)
	}
	if canProtect := p.Namespaces.On() || runtime.GOOS != "linux"; canProtect {
		optional = append(optional, p.worktreesInState()...)
		protected = append(protected, p.withinLimit(optional, len(hidden))...)
		p.setVariables(variables)
	}
	r := core.Restrictions{
		Namespaces:     p.Namespaces,
		PrivateTemp:    privateTemp,
		Protected:      protected,
		Hidden:         hidden,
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

// worktreesInState protects as much of them as the user has not granted. Where that is sure
// to hold it is required, so that checkpoints and the look for hard links leave them alone.
func (p *planner) worktreesInState() (worktrees []core.Protection) {
	var granted []string
	for _, g := range p.Policy.Grants() {
		if g.Origin != core.OriginBinding && !p.isState(g.Path) {
			granted = append(granted, g.Path)
		}
	}
	for _, worktree := range catalog.WorktreesInState(p.call()) {
		paths := []string{worktree.Path}
		if slices.ContainsFunc(granted, func(grant string) bool { return fspath.Within(grant, worktree.Path) }) {
			continue
		} else if slices.ContainsFunc(granted, func(grant string) bool { return fspath.Within(worktree.Path, grant) }) {
			paths = entriesAround(worktree.Path, granted)
		}
		for _, worktree.Path = range paths {
			worktrees = append(worktrees, worktree)
		}
	}
	if len(worktrees) == 0 || slices.Contains(p.AcceptGaps, core.GapProtect) {
		return worktrees
	}
	trial, _ := p.Policy.Restrict(core.Restrictions{Namespaces: p.Namespaces, Protected: worktrees[:1]}) // the probe refuses a zero policy
	support, _ := Backend().Probe(trial)
	for i := range worktrees {
		worktrees[i].Optional = !slices.Contains(support.Enforced, core.FeatureProtect)
	}
	return worktrees
}

// isState reports whether a grant is of the provider's whole state, as the drop-in's caller makes one.
func (p *planner) isState(grant string) bool {
	builtin, _ := catalog.BindingFor(p.Binding.Name)
	state, _ := builtin.Paths(p.Env)
	return slices.ContainsFunc(state, func(path string) bool { return fspath.Resolve(path) == grant })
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
func (p *planner) withinLimit(optional []core.Protection, hidden int) []core.Protection {
	limit := max(core.MaxGrants-64-hidden, 0)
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
	for _, entry := range p.named(p.Protect, p.source.Protect, "protected") {
		if err := p.checkRoute(entry.Path, "protected"); err != nil {
			return nil, p.source.Blame(entry.Key, err)
		}
		protected = append(protected, core.Protection{Path: entry.Path, Reason: entry.Reason})
	}
	return protected, nil
}

// named joins the paths that the caller and the config want protected, or hidden.
func (p *planner) named(given []string, configured []config.Entry, how string) (wanted []config.Entry) {
	for _, path := range given {
		wanted = append(wanted, config.Entry{Path: path, Reason: "named by the caller"})
	}
	for _, entry := range configured {
		// One line of the config serves many checkouts, and not each has the path.
		entry.Path = fspath.Join(p.Root, p.Env.Expand(entry.Path))
		if fspath.IsMissing(entry.Path) {
			p.notice("%q does not exist, so it is not %s, and the command can create it (config key %s)", entry.Path, how, entry.Key)
			continue
		}
		wanted = append(wanted, entry)
	}
	return wanted
}

func (p *planner) checkRoute(path, how string) error {
	route := fspath.Follow(path)
	if i := slices.IndexFunc(route.Links, p.Covers); i >= 0 {
		return fmt.Errorf("%w: the %s path %q leads through the symlink %q, which the command could replace; name %q instead",
			core.ErrRestrictionInvalid, how, path, route.Links[i], route.Path)
	}
	return nil
}
