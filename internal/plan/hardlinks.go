package plan

import (
	"slices"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/hardlink"
)

// HardLinkPlaces returns where a run detaches hard links: in every writable directory
// but tools' stores, whose job is to share files. A file that is granted by its own
// name is left too, since that grant is of the file.
func HardLinkPlaces(p Plan) hardlink.Places {
	places := hardlink.Places{Dirs: []string{p.Root}}
	stores := sync.OnceValue(func() []string { return catalog.StorePaths(p.Env) })
	for _, g := range p.Grants {
		if g.Kind != core.KindDirectory || g.Missing || fspath.Within(p.Root, g.Path) {
			continue
		}
		switch g.Origin {
		case core.OriginPreset:
			if preset, _ := catalog.PresetFor(g.From); !preset.IsRepository {
				continue
			}
		case core.OriginFlag, core.OriginConfig:
			if slices.ContainsFunc(stores(), func(store string) bool { return fspath.Within(store, g.Path) }) {
				continue
			}
			places.Except = slices.DeleteFunc(slices.Clone(stores()), func(store string) bool {
				return fspath.Within(store, p.Root) || fspath.Within(p.Root, store)
			})
		}
		places.Dirs = append(places.Dirs, g.Path)
	}
	for _, protected := range p.Policy.Restrictions().Protected {
		if !protected.Optional {
			places.Except = append(places.Except, protected.Path)
		}
	}
	places.Except = append(places.Except, p.unchangeable()...)
	return places
}
