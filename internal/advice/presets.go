package advice

import (
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// A store is a resolved path that a preset would grant.
type store struct {
	preset    catalog.Preset
	path      string
	protected []core.Protection // what the preset would keep read-only
}

// opens reports whether the store's preset would let a command change path.
func (s store) opens(path string) bool {
	return fspath.Within(s.path, path) && !isProtected(s.protected, path)
}

func isProtected(protected []core.Protection, path string) bool {
	return slices.ContainsFunc(protected, func(p core.Protection) bool { return fspath.Within(p.Path, path) })
}

// ungrantedStores lists, in the catalogue's order, what each preset would add to p.
func ungrantedStores(site catalog.Site, p core.Policy) (stores []store) {
	for _, preset := range catalog.Presets {
		needs, _ := preset.Needs(site) // a preset that would be refused is no fix
		var protected []core.Protection
		if preset.Protects != nil {
			protected, _ = preset.Protects(site)
		}
		for _, need := range needs {
			path := fspath.Resolve(need.Path)
			isSkipped := need.IfMissing == catalog.Skip && fspath.IsMissing(path)
			if !p.Covers(path) && !isSkipped {
				stores = append(stores, store{preset: preset, path: path, protected: protected})
			}
		}
	}
	return stores
}

// presetFor returns the preset that allows r, or "". It never guesses between two.
func (a *Advisor) presetFor(r core.Refusal) string {
	var holder store // the innermost
	for _, s := range a.stores {
		if s.preset.HasSymptom(r.Path) {
			return s.preset.Name
		}
		// A directory that all programs share is a wider grant than one program needs.
		if s.opens(r.Path) && len(s.path) > len(holder.path) && !a.layout.IsShared(s.path) {
			holder = s
		}
	}
	if holder.path != "" || r.Op != core.OpMkdir {
		return holder.preset.Name
	}
	return a.presetBeyond(r)
}

// presetBeyond handles a refused mkdir of a missing parent, such as ~/.cache,
// which hides the path that was really wanted.
func (a *Advisor) presetBeyond(r core.Refusal) string {
	var candidates []string
	exact := ""
	for _, s := range a.stores {
		if !fspath.Within(r.Path, s.path) {
			continue
		}
		if slices.Contains(s.preset.Programs, r.Process) {
			return s.preset.Name
		}
		if s.path == r.Path {
			exact = s.preset.Name
		}
		candidates = append(candidates, s.preset.Name)
	}
	candidates = slices.Compact(candidates)
	if len(candidates) == 1 && !a.layout.IsShared(r.Path) {
		return candidates[0]
	}
	return exact
}
