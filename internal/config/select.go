package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/plan"
)

// A Selection picks the parts of a [File] that apply to one run; see ralphint.Selection.
type Selection struct {
	Root     string
	Project  string
	Provider string
	Command  string
}

// A Run is what a file says about one run. Root is empty if containment is off.
type Run struct {
	plan.Settings
	Project string // the one that turned containment off, or else the last that matched
	Capable *bool  // the provider's supports_containment
}

// Select returns the settings for a run. Lists add up. Of other settings, a
// project's wins over that of the [contain] table.
func (f File) Select(s Selection) (Run, error) {
	if !filepath.IsAbs(s.Root) {
		return Run{}, fmt.Errorf("%w: %q; give the checkout's full path", core.ErrRootNotAbsolute, s.Root)
	}
	run := Run{Settings: plan.Settings{Root: s.Root, Config: plan.Source{Path: f.path, Keys: map[plan.Value]string{}}}}
	if err := f.selectProvider(&run, s); err != nil {
		return Run{}, err
	}
	projects, err := f.selectProjects(s)
	if err != nil {
		return Run{}, err
	}
	run.add(f.global)
	for _, p := range projects {
		run.add(p.block)
		if run.Root != "" {
			run.Project = p.name
		}
		if p.off {
			run.Root = ""
		}
	}
	return run, nil
}

func (r *Run) add(b block) {
	paths := func(key string, list []string) (entries []plan.ConfigPath) {
		for _, path := range list {
			entries = append(entries, plan.ConfigPath{Path: path, Key: b.table + "." + key, Reason: b.reason})
		}
		return entries
	}
	r.Config.Write = append(r.Config.Write, paths("write_paths", b.write)...)
	r.Config.Protect = append(r.Config.Protect, paths("protect", b.protect)...)
	r.Config.Sockets = append(r.Config.Sockets, paths("sockets", b.sockets)...)
	r.Presets = append(r.Presets, r.keyed(plan.Presets, b.table+".with", b.presets)...)
	for _, gap := range r.keyed(plan.Gaps, b.table+".accept_gaps", b.gaps) {
		r.Gaps = append(r.Gaps, core.Gap(gap))
	}
	r.Profile = cmp.Or(b.profile, r.Profile)
	r.Choices = b.choices.Or(r.Choices)
}

// keyed records the key of each item, and returns a copy of them.
func (r *Run) keyed(list plan.List, key string, items []string) []string {
	for _, item := range items {
		r.Config.Keys[plan.Value{List: list, Item: item}] = key
	}
	return slices.Clone(items)
}

func (f File) selectProvider(run *Run, s Selection) error {
	_, base := filepath.Split(s.Command)
	name := cmp.Or(s.Provider, base)
	p, isConfigured := f.providers[name]
	if _, isBuiltin := catalog.BindingFor(name); s.Provider != "" && !isConfigured && !isBuiltin {
		known := slices.Collect(maps.Keys(f.providers))
		for _, b := range catalog.Bindings {
			known = append(known, b.Name)
		}
		slices.Sort(known)
		return fmt.Errorf("unknown provider %q; add it to the config, or choose from %q", name, slices.Compact(known))
	}
	run.Capable = p.capable
	run.Provider = plan.Provider{
		Name:   name,
		Write:  run.keyed(plan.ProviderWrite, p.table+".write_paths", p.write),
		Create: run.keyed(plan.ProviderCreate, p.table+".create_paths", p.create),
	}
	run.Presets = run.keyed(plan.Presets, p.table+".with", p.presets)
	for _, other := range f.providers {
		run.Config.ProviderPaths = append(run.Config.ProviderPaths, other.write...)
	}
	return nil
}
