// Package advice turns a refused change into the narrowest way to allow it.
package advice

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/term"
)

// A Refusal is a change that the boundary stopped, and what would allow it.
type Refusal struct {
	core.Refusal
	Fix Fix
}

// A Fix is the narrowest way to allow a refused change in a later run: a preset,
// a grant, a socket or another root. With none of those, no option can help. It does not
// say that the change is wise.
type Fix struct {
	Preset catalog.PresetName `json:"preset,omitempty"`
	Grant  string             `json:"grant,omitempty"`
	Note   string             `json:"note,omitempty"` // for people; its wording may change
	Root   string             `json:"root,omitempty"`
	Socket string             `json:"socket,omitempty"`

	// Variable, if set, moves the path. Pointing it at a writable directory is
	// the one fix that is open to a command that already runs.
	Variable string `json:"variable,omitempty"`

	// Harmless marks a write that its program is known to try, and to work without.
	Harmless bool `json:"harmless,omitempty"`
}

// Flag returns the command-line flag that applies f, or "" if none can help.
func (f Fix) Flag() string {
	switch {
	case f.Preset != "":
		return "--with " + string(f.Preset)
	case f.Root != "":
		return "--root " + term.Quote(f.Root)
	case f.Socket != "":
		return "--socket " + term.Quote(f.Socket)
	case f.Grant != "":
		return "--write " + term.Quote(f.Grant)
	}
	return ""
}

const createFileFirst = "create the file first"

// NeedsFileFirst reports whether the grant is of a file that does not exist yet.
func (f Fix) NeedsFileFirst() bool { return strings.HasPrefix(f.Note, createFileFirst) }

// An Advisor works out the fixes for one run. It is not safe for concurrent use.
type Advisor struct {
	policy   core.Policy
	env      environ.Env
	layout   catalog.HomeLayout
	stores   []store
	states   labels
	movable  labels
	topLevel string          // of the repository, if the root is a subdirectory of one
	broad    map[string]bool // a bounded cache
}

// New returns the advisor for a command whose environment was e before the run changed it.
func New(e environ.Env, p core.Policy) *Advisor {
	a := &Advisor{policy: p, env: e, layout: catalog.NewHomeLayout(e), broad: map[string]bool{}}
	a.stores = ungrantedStores(catalog.Site{Env: e, Root: p.Root()}, p)
	a.states, a.movable = providerStates(e), movablePlaces(e)
	if top := gitdir.TopLevel(p.Root()); top != "" && top != p.Root() && !a.tooBroad(top) {
		a.topLevel = top
	}
	return a
}

// Fix returns what would allow r. It does not say that the change is wise.
func (a *Advisor) Fix(r core.Refusal) Fix {
	if r.Op == core.OpConnect {
		return a.fixSocket(r.Path)
	}
	fix := a.narrowest(r)
	if remark := a.RemarkOn(fix.Grant); remark != "" && fix.Note != "" {
		fix.Note += "; " + remark
	} else if remark != "" {
		fix.Note = remark
	}
	if a.layout.RiskOf(r.Path) != catalog.DecidesWhatRuns {
		fix.Variable = a.movable.of(r.Path)
	}
	fix.Harmless = catalog.IsHarmless(a.env, r)
	return fix
}

func (a *Advisor) narrowest(r core.Refusal) Fix {
	switch {
	case r.Op == core.OpMount:
		return Fix{Note: "mounts are refused everywhere; turn off the program's own sandbox"}
	case !filepath.IsAbs(r.Path):
		return Fix{Note: "the target could not be inspected"}
	case fspath.Within("/proc", r.Path):
		return Fix{Note: "this is a setting of the kernel or a process; a program's own sandbox writes these"}
	case a.layout.RiskOf(r.Path) == catalog.ServesDaemon:
		return Fix{Note: string(catalog.ServesDaemon) + "; run the program without its daemon"}
	case isProtected(a.policy.Restrictions().Hidden, r.Path):
		return Fix{Note: "the path is hidden; make this change outside contain"}
	case isProtected(a.policy.Restrictions().Protected, r.Path):
		return Fix{Note: "the path is protected; make this change outside contain"}
	case a.topLevel != "" && fspath.Within(a.topLevel, r.Path) && !a.policy.Covers(r.Path):
		return Fix{Root: a.topLevel, Note: "the root is only a subdirectory of this checkout"}
	}
	if preset := a.presetFor(r); preset != "" {
		return Fix{Preset: catalog.PresetName(preset)}
	}
	if changesName(r.Op) {
		return a.fixName(r)
	}
	if info, err := os.Stat(r.Path); err == nil && info.Mode()&os.ModeDevice != 0 && r.Op != core.OpWrite {
		return Fix{Note: "a device is granted for data only"}
	}
	if a.policy.Covers(r.Path) {
		return Fix{Note: "the path is granted already, but this call could not be checked"}
	}
	if dir := a.toolDir(r.Path, false); dir != "" {
		return Fix{Grant: dir}
	}
	if isOneTimeName(filepath.Base(r.Path)) && !fspath.IsDir(r.Path) {
		return a.fixName(r)
	}
	return a.grant(r.Path, "")
}

func changesName(op core.Op) bool {
	return slices.Contains([]core.Op{core.OpCreate, core.OpMkdir, core.OpRemove, core.OpRename, core.OpLink}, op)
}

// fixName handles a change to a name, which belongs to its directory.
func (a *Advisor) fixName(r core.Refusal) Fix {
	dir, oneTime := filepath.Dir(r.Path), isOneTimeName(filepath.Base(r.Path))
	toolDir := a.toolDir(r.Path, r.Op == core.OpMkdir && !oneTime)
	switch {
	case isSharedTemp(dir):
		return sharedTempFix(dir)
	case r.Op == core.OpMkdir && a.layout.IsShared(r.Path):
		return Fix{Note: "the program wants a directory of its own beneath this one; create this one, and run it again to see which"}
	case toolDir != "" && toolDir != r.Path:
		return Fix{Grant: toolDir}
	case r.Op == core.OpMkdir && !oneTime:
		return Fix{Grant: r.Path, Note: "create the directory first"}
	case a.grantsFileIn(dir):
		return a.grant(dir, "saving by rename needs the directory, not just the file")
	case oneTime && a.tooBroad(dir):
		return Fix{Note: "this lock or temp file needs its whole directory, which is too broad to grant; make this change outside contain"}
	case r.Op == core.OpCreate && a.tooBroad(dir):
		return Fix{Grant: r.Path, Note: createFileFirst + "; its directory is too broad to grant"}
	}
	return a.grant(dir, "")
}

// toolDir returns the application's own directory that holds path, so that a
// fix covers all its work and not one package's. In a sensitive place the
// narrower fix is the better one.
func (a *Advisor) toolDir(path string, isDir bool) string {
	dir := a.layout.ProposableStateDir(path, isDir)
	if dir == "" {
		return ""
	}
	// Some tools keep checkouts among their state, and those are no part of it.
	if fspath.Within(dir, a.policy.Root()) || fspath.Within(dir, gitdir.TopLevel(path)) {
		return ""
	}
	return dir
}

func (a *Advisor) grantsFileIn(dir string) bool {
	return slices.ContainsFunc(a.policy.Grants(), func(g core.Grant) bool {
		return g.Kind == core.KindFile && g.Origin != core.OriginPreset && filepath.Dir(g.Path) == dir
	})
}

func (a *Advisor) grant(path, note string) Fix {
	if !a.tooBroad(path) {
		return Fix{Grant: path, Note: note}
	}
	if note == "" {
		note = "it needs the whole directory"
	}
	return Fix{Note: note + ", and that directory is too broad to grant"}
}

func (a *Advisor) tooBroad(path string) bool {
	const maxCached = 1024
	if broad, known := a.broad[path]; known {
		return broad
	}
	if !fspath.IsDir(path) {
		return false
	}
	_, err := core.NewPolicy(a.policy.Root(), core.Grant{Path: path})
	if len(a.broad) == maxCached {
		clear(a.broad)
	}
	a.broad[path] = errors.Is(err, core.ErrGrantTooBroad) || fspath.Within(path, a.layout.Home)
	return a.broad[path]
}
