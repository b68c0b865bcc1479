package plan

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// findPresets lists the presets that were asked for, and then those that the profile adds.
func (p *planner) findPresets() error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.Presets))) {
		preset, err := catalog.PresetFor(string(name))
		if err != nil {
			return p.source.Blame(p.source.Keys[string(name)], err)
		}
		p.presets = append(p.presets, preset)
	}
	for _, preset := range catalog.Presets {
		if p.Profile == config.ProfileDev && preset.InDev && !p.asksFor(preset) {
			p.presets = append(p.presets, preset)
		}
	}
	return nil
}

func (p *planner) asksFor(preset catalog.Preset) bool {
	return slices.Contains(p.Presets, catalog.PresetName(preset.Name))
}

func (p *planner) presetRequests() (requests []request, err error) {
	if len(p.presets) == 0 {
		return nil, nil
	}
	offLimits := catalog.OffLimits(p.Env)
	checkouts := p.checkouts()
	follower := fspath.Follower{} // dev has some fifty stores, nearly all in the home
	for _, preset := range p.presets {
		optional, key := !p.asksFor(preset), p.source.Keys[preset.Name]
		needs, err := preset.Needs(p.site())
		if err != nil && !optional {
			return nil, p.source.Blame(key, err)
		}
		if err != nil {
			p.notice("running without a preset: %v", err)
			continue
		}
		var own []request
		for _, need := range needs {
			own = append(own, request{Need: need, origin: core.OriginPreset, from: preset.Name, key: key, route: follower.Follow(need.Path), optional: optional})
		}
		if optional {
			own = p.worthGranting(preset, own)
		}
		for _, r := range own {
			var leftOut []string
			if preset.InDev {
				leftOut = offLimits
			}
			if isStore := preset.Find == nil; isStore {
				leftOut = slices.Concat(projectsIn(r.route.Path, checkouts), leftOut)
			}
			requests = append(requests, p.around(r, leftOut)...)
		}
	}
	return requests, nil
}

// worthGranting drops what a profile has no business creating: anything in the
// checkout, anything in a home that is not known, and anything for a tool that is not installed.
func (p *planner) worthGranting(preset catalog.Preset, requests []request) []request {
	isInstalled := sync.OnceValue(func() bool { return preset.Installed(p.Env) }) // it searches PATH
	return slices.DeleteFunc(requests, func(r request) bool {
		if fspath.Within(p.Root, r.route.Path) || !filepath.IsAbs(r.route.Path) {
			return true
		}
		wouldCreate := r.IfMissing == catalog.CreateDir || r.IfMissing == catalog.CreateFile
		return fspath.IsMissing(r.route.Path) && (!wouldCreate || !isInstalled())
	})
}

// checkouts lists the root, and the other checkouts of its repository.
func (p *planner) checkouts() []string {
	all := []string{p.Root}
	layout, _ := gitdir.Find(p.Root)
	if layout.Kind == gitdir.Worktree {
		all = append(all, layout.Common)
	} else {
		layout = gitdir.Layout{Common: filepath.Join(p.Root, ".git")}
	}
	for _, sibling := range layout.Siblings() {
		all = append(all, sibling.Checkout)
	}
	return all
}

// projectsIn returns the parts of a store that hold checkouts. Whatever lies near
// one is likely another, so that is the whole entry which leads to it, or the whole
// store if the checkout is an entry itself.
func projectsIn(store string, checkouts []string) (parts []string) {
	if fspath.Within(checkouts[0], store) {
		return nil // it is writable as part of the root
	}
	for _, checkout := range checkouts {
		if !fspath.Within(store, checkout) {
			continue
		}
		part := store
		for dir := range fspath.Upward(filepath.Dir(checkout)) {
			if filepath.Dir(dir) == store {
				part = dir
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// warnOfNarrowGit tells a run in a worktree what the preset git leaves out. To
// delete any ref, git locks packed-refs in the directory that the worktrees share.
func (p *planner) warnOfNarrowGit() {
	if !slices.Contains(p.Presets, "git") || p.Profile == config.ProfileDev {
		return
	}
	layout, err := gitdir.Find(p.Root)
	if err != nil || layout.Kind != gitdir.Worktree || p.Covers(layout.Common) || fspath.IsDir(filepath.Join(layout.Common, "reftable")) {
		return
	}
	if !onlyCommits(p.Args) {
		p.notice("with the preset git, a worktree can commit, but a rebase, cherry-pick or revert sticks, and gc and branch -D fail; --with git-all allows them")
	}
}

// onlyCommits recognises the git commands that are known to delete no ref.
func onlyCommits(args []string) bool {
	return len(args) > 1 && filepath.Base(args[0]) == "git" && slices.Contains([]string{"add", "commit", "diff", "log", "show", "status"}, args[1])
}

// maxPieces bounds the grants that stand in for one directory.
const maxPieces = 200

// around returns r, or if r holds a path that is off limits, a request for each
// of its other entries. The kernel cannot leave one path out of a grant.
func (p *planner) around(r request, offLimits []string) []request {
	dir := r.route.Path
	i := slices.IndexFunc(offLimits, func(path string) bool { return fspath.Within(dir, path) })
	if i < 0 || fspath.Within(dir, p.home) { // the latter is refused as too broad
		return []request{r}
	}
	pieces := entriesAround(dir, offLimits)
	if len(pieces) > maxPieces || slices.Contains(offLimits, dir) {
		p.notice("not granting %q, because of %q, which no preset may open; grant what a tool needs there with --write", dir, offLimits[i])
		return nil
	}
	var requests []request
	for _, path := range pieces {
		piece := r
		piece.Path, piece.route.Path, piece.IfMissing = path, path, catalog.Skip
		piece.Reason += "; granted in parts, to leave out " + fspath.Shorten(p.home, offLimits[i])
		requests = append(requests, piece)
	}
	return requests
}

// entriesAround covers as much of dir as can be covered without offLimits.
// It takes no symlink, since an earlier run could have planted one.
func entriesAround(dir string, offLimits []string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isPlain := entry.IsDir() || entry.Type().IsRegular()
		if !isPlain || slices.Contains(offLimits, path) {
			continue
		}
		if slices.ContainsFunc(offLimits, func(off string) bool { return fspath.Within(path, off) }) {
			paths = append(paths, entriesAround(path, offLimits)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}
