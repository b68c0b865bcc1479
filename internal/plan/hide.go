package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/scratch"
)

// A hider works out what one run may not read.
type hider struct {
	*planner
	hidden  []core.Protection
	tracked map[string][]string // by checkout
}

// hiddenPaths returns the paths that the user and the presets hide, and contain's copies of them.
func (p *planner) hiddenPaths() ([]core.Protection, error) {
	h := hider{planner: p, tracked: map[string][]string{}}
	for _, entry := range append(p.named(p.Hide, p.source.Hide, "hidden"), p.hiddenInOtherCheckouts()...) {
		if err := h.addNamed(entry); err != nil {
			return nil, p.source.Blame(entry.Key, err)
		}
	}
	for _, preset := range p.presets {
		for _, secret := range preset.Secrets {
			h.addSecret(secret, preset.Name+": "+secret.Reason)
		}
	}
	if len(h.hidden) == 0 {
		return nil, nil
	}
	copies := Copies(p.Plan)
	if len(copies) > core.MaxGrants/2 {
		return nil, fmt.Errorf("%w: %d earlier runs have left temp files, which are too many to hide; see contain prune",
			core.ErrRestrictionInvalid, len(copies))
	}
	return append(h.hidden, copies...), nil
}

// hiddenInOtherCheckouts returns what the config's relative paths name in the rest of the
// project: at its top if the root lies further down, and in its other worktrees.
func (p *planner) hiddenInOtherCheckouts() (entries []config.Entry) {
	if len(p.source.Hide) == 0 {
		return nil
	}
	top := cmp.Or(gitdir.TopLevel(p.Root), p.Root)
	layout, _ := gitdir.Find(top)
	checkouts := []string{top}
	if layout.Kind == gitdir.Worktree {
		checkouts = append(checkouts, filepath.Dir(layout.Common))
	}
	for _, sibling := range layout.Siblings() {
		checkouts = append(checkouts, sibling.Checkout)
	}
	for _, entry := range p.source.Hide {
		name := p.Env.Expand(entry.Path)
		for _, checkout := range checkouts {
			// A worktree's .env is often a symlink to the main checkout's, which is hidden there.
			entry.Path = filepath.Join(checkout, name)
			isPlain := !fspath.IsMissing(entry.Path) && fspath.Resolve(entry.Path) == entry.Path
			if filepath.IsLocal(name) && isPlain && !fspath.Within(entry.Path, p.Root) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func (h *hider) addNamed(entry config.Entry) error {
	if err := h.checkRoute(entry.Path, "hidden"); err != nil {
		return err
	}
	return h.add(fspath.Resolve(entry.Path), entry.Reason)
}

func (h *hider) addSecret(secret catalog.Secret, reason string) {
	grants := slices.Concat(h.Policy.Grants(), h.Missing)
	users := []string{h.Binding.Name}
	for _, r := range h.asked {
		users = append(users, r.from)
	}
	if secret.IsNeededBy(users, h.Env) {
		return
	}
	for _, path := range secret.Find(h.Env) {
		if secret.IsAgentState && h.Covers(path) {
			continue
		}
		if i := slices.IndexFunc(grants, func(g core.Grant) bool { return fspath.Within(path, g.Path) }); i >= 0 {
			h.notice("%q is not hidden, because %q is granted", path, grants[i].Path)
		} else if err := h.add(path, reason); err != nil {
			h.notice("a secret stays readable: %v", err)
		}
	}
}

// add refuses a path that git tracks in a writable place. Git would take it for
// changed or deleted, and has the contents anyway.
func (h *hider) add(path, reason string) error {
	// What an outer run hides, this one can neither see nor hide again.
	if slices.ContainsFunc(h.hidden, func(have core.Protection) bool { return fspath.Within(have.Path, path) }) ||
		slices.ContainsFunc(environ.Own().Hidden(), func(outer string) bool { return fspath.Within(outer, path) && fspath.IsMountPoint(outer) }) {
		return nil
	}
	file, err := h.trackedAt(path)
	switch {
	case fspath.IsMissing(path) || fspath.Holds(path, h.Root): // the policy refuses these
	case err != nil && h.Covers(path):
		return fmt.Errorf("%w: cannot tell whether git tracks %q, so it cannot be hidden: %w", core.ErrRestrictionInvalid, path, err)
	case file != "" && h.Covers(path):
		return fmt.Errorf("%w: %q cannot be hidden, because git tracks %q and would show it; "+
			"untrack it (git rm --cached) and mind its history, or use --protect", core.ErrRestrictionInvalid, path, file)
	case file != "":
		h.notice("%q is hidden, but git tracks it, and the command can read that repository; hide its git directory too", file)
	case fspath.HasHardLinks(path):
		h.notice("%q is hidden, but it has hard links, which are not; hide those too", path)
	}
	h.hidden = append(h.hidden, core.Protection{Path: path, Reason: reason})
	return nil
}

// trackedAt returns a file at or beneath path that the checkout around it tracks, or "".
func (h *hider) trackedAt(path string) (file string, err error) {
	top := gitdir.TopLevel(filepath.Dir(path))
	if top == "" || !filepath.IsAbs(path) {
		return "", nil
	}
	tracked, isKnown := h.tracked[top]
	if !isKnown {
		var writable []string
		for _, g := range h.Policy.Grants() {
			writable = append(writable, g.Path)
		}
		if tracked, err = git.New(environ.Own().Get("PATH"), writable).Tracked(top); err != nil {
			return "", err
		}
		h.tracked[top] = tracked
	}
	if i := slices.IndexFunc(tracked, func(file string) bool { return fspath.Within(path, file) }); i >= 0 {
		return tracked[i], nil
	}
	return "", nil
}

// Copies returns where contain may keep copies of a path, for a run that hides one.
func Copies(p Plan) (places []core.Protection) {
	add := func(path, reason string) {
		path = fspath.Resolve(path)
		isListed := slices.ContainsFunc(places, func(have core.Protection) bool { return fspath.Within(have.Path, path) })
		if filepath.IsAbs(path) && !isListed && !fspath.Holds(path, p.Root) {
			places = append(places, core.Protection{Path: path, Optional: true, Reason: reason + ", which may hold copies"})
		}
	}
	const keptReason = "other runs' temp files"
	for _, e := range []environ.Env{environ.Own(), p.Env} {
		add(checkpoint.User{Env: e}.Dir(), "checkpoints")
		add(catalog.OwnState(e, "tmp"), keptReason)
	}
	for _, kept := range scratch.ListKept(p.Env, p.Root) {
		if !slices.ContainsFunc(p.Policy.Grants(), func(g core.Grant) bool { return fspath.Within(kept.Dir, g.Path) }) {
			add(kept.Dir, keptReason)
		}
	}
	return places
}

// unchangeable returns the paths in the grants that surely cannot change, because they are hidden.
func (p Plan) unchangeable() (paths []string) {
	for _, hidden := range p.Policy.Restrictions().Hidden {
		if p.Covers(hidden.Path) && !hidden.Optional && !slices.Contains(p.AcceptGaps, core.GapHide) {
			paths = append(paths, hidden.Path)
		}
	}
	return paths
}
