package ralphint

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// A Refusal is a change that the boundary stopped, and what would allow it.
type Refusal struct {
	core.Refusal
	Fix Fix
}

// A Fix is the narrowest way to allow a refused change: a preset or a grant.
// With neither, no grant can help. It does not say that the change is wise.
type Fix struct {
	Preset Preset `json:"preset,omitempty"`
	Grant  string `json:"grant,omitempty"`
	Note   string `json:"note,omitempty"` // for people; its wording may change
}

// An advisor works out the fixes for one run.
type advisor struct {
	policy  core.Policy
	home    string
	presets map[Preset][]string // resolved paths
	remarks []remark
	broad   map[string]bool // a bounded cache
}

func newAdvisor(e environ, p core.Policy) *advisor {
	a := &advisor{policy: p, home: draft.Follow(e.home).Path, presets: map[Preset][]string{}, remarks: remarks(e), broad: map[string]bool{}}
	for _, preset := range Presets() {
		grants, _ := preset.grants(e, p.Root()) // a preset that would be refused is no fix
		for _, g := range grants {
			a.presets[preset] = append(a.presets[preset], draft.Follow(g.Path).Path)
		}
	}
	return a
}

func (a *advisor) fix(r core.Refusal) Fix {
	fix := a.narrowest(r)
	if text := remarkOn(a.remarks, fix.Grant); text != "" {
		fix.Note = strings.TrimPrefix(fix.Note+"; "+text, "; ")
	}
	return fix
}

func (a *advisor) narrowest(r core.Refusal) Fix {
	switch {
	case r.Op == core.OpMount:
		return Fix{Note: "mounts are refused everywhere; turn off the program's own sandbox"}
	case !filepath.IsAbs(r.Path):
		return Fix{Note: "the target could not be inspected"}
	case draft.Within("/proc", r.Path):
		return Fix{Note: "this is a setting of the kernel or a process; a program's own sandbox writes these"}
	}
	for preset, paths := range a.presets {
		if slices.ContainsFunc(paths, func(path string) bool {
			return !a.policy.Covers(path) && (draft.Within(path, r.Path) || r.Op == core.OpMkdir && leadsTo(r.Path, path))
		}) {
			return Fix{Preset: preset}
		}
	}
	switch r.Op {
	case core.OpCreate, core.OpMkdir, core.OpRemove, core.OpRename, core.OpLink:
		return a.fixName(r)
	}
	if info, err := os.Stat(r.Path); err == nil && info.Mode()&os.ModeDevice != 0 && r.Op != core.OpWrite {
		return Fix{Note: "a device is granted for data only"}
	}
	if a.policy.Covers(r.Path) {
		return Fix{Note: "the path is granted already, but this call could not be checked"}
	}
	return a.grant(r.Path, "")
}

// leadsTo reports whether dir is made on the way to path. ~/.cache and the
// like lead to too much to tell.
func leadsTo(dir, path string) bool {
	return draft.Within(dir, path) && !slices.Contains([]string{".cache", ".config", ".local"}, filepath.Base(dir))
}

// fixName handles a change to a name, which belongs to its directory.
func (a *advisor) fixName(r core.Refusal) Fix {
	dir := filepath.Dir(r.Path)
	switch {
	case r.Op == core.OpMkdir:
		return Fix{Grant: r.Path, Note: "create the directory first"}
	case slices.ContainsFunc(a.policy.Grants(), func(g core.Grant) bool {
		return g.Kind == core.KindFile && g.Origin != core.OriginPreset && filepath.Dir(g.Path) == dir
	}):
		return a.grant(dir, "saving by rename needs the directory, not just the file")
	case r.Op == core.OpCreate && a.tooBroad(dir):
		return Fix{Grant: r.Path, Note: "create the file first; its directory is too broad to grant"}
	}
	return a.grant(dir, "")
}

func (a *advisor) grant(path, note string) Fix {
	if !a.tooBroad(path) {
		return Fix{Grant: path, Note: note}
	}
	if note == "" {
		note = "it needs the whole directory"
	}
	return Fix{Note: note + ", and that directory is too broad to grant"}
}

func (a *advisor) tooBroad(path string) bool {
	broad, known := a.broad[path]
	if !known {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return false
		}
		_, err := core.NewPolicy(a.policy.Root(), core.Grant{Path: path})
		broad = errors.Is(err, core.ErrGrantTooBroad) || draft.Within(path, a.home)
		if len(a.broad) == 1024 {
			clear(a.broad)
		}
		a.broad[path] = broad
	}
	return broad
}
