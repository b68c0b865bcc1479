package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
)

// A Selection picks the parts of a [File] that apply to one run.
type Selection struct {
	Root     string // the checkout, as an absolute path
	Project  string // must be in the config; empty picks each project that covers Root
	Provider string // must be in the config or built in; empty picks by Command
	Command  string // its base name is the provider's, whether known or not
}

// Options returns the options for a run. ContainmentRoot is empty if, and only
// if, a selected project sets contain_provider_writes to false. Scope names that
// project, or else the last that matched.
func (f File) Options(s Selection) (Options, error) {
	if !filepath.IsAbs(s.Root) {
		return Options{}, fmt.Errorf("%w: %q; give the checkout's full path", core.ErrRootNotAbsolute, s.Root)
	}
	o, err := f.selectProvider(s)
	if err != nil {
		return Options{}, err
	}
	projects, err := f.selectProjects(s)
	if err != nil {
		return Options{}, err
	}
	o = Merge(o, f.global)
	o.ContainmentRoot, o.source.Root, o.source.Path = s.Root, s.Root, f.path
	for _, p := range projects {
		o = Merge(o, p.options)
		if o.ContainmentRoot != "" {
			o.Scope.ProjectID = p.name
		}
		if p.off {
			o.ContainmentRoot = ""
		}
	}
	return o, nil
}

func (f File) selectProvider(s Selection) (Options, error) {
	_, base := filepath.Split(s.Command)
	name := cmp.Or(s.Provider, base)
	provider, isConfigured := f.providers[name]
	if _, isBuiltin := catalog.BindingFor(name); s.Provider != "" && !isConfigured && !isBuiltin {
		known := slices.Collect(maps.Keys(f.providers))
		for _, b := range catalog.Bindings {
			known = append(known, b.Name)
		}
		slices.Sort(known)
		return Options{}, fmt.Errorf("unknown provider %q; add it to the config, or choose from %q", name, slices.Compact(known))
	}
	// The caller may change the result, so it shares no list with the file.
	o := Merge(Options{}, provider)
	o.Binding.Name = name
	o.Binding.WritePaths, o.Binding.CreatePaths = slices.Clone(o.Binding.WritePaths), slices.Clone(o.Binding.CreatePaths)
	for _, other := range f.providers {
		o.source.ProviderPaths = append(o.source.ProviderPaths, other.Binding.WritePaths...)
	}
	return o, nil
}
