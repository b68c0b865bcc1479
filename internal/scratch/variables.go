package scratch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// RootVariable tells a command that it is contained, and in which checkout.
const RootVariable = "CONTAIN_ROOT"

// A Run is what [Space.Redirect] needs to know of one.
type Run struct {
	Env     environ.Env
	Policy  core.Policy
	Presets []string // those that the user named

	HasNamespaces func() bool // it may be slow, and few runs need to ask
}

// Redirect returns the command's environment, with temp files sent to this space
// and each unwritable cache moved to where the command can write. It makes the
// links and scripts to which those variables lead.
func (s *Space) Redirect(r Run) environ.Env {
	e, p := r.Env, r.Policy
	assignments := make([]string, 0, 32)
	set := func(name, value string) { assignments = append(assignments, name+"="+value) }
	inside := s.state != ""
	paths := fspath.Follower{}
	writable := func(path string) bool { return p.Covers(paths.Follow(path).Path) }

	set(RootVariable, p.Root())
	temp := catalog.Temp{
		Env: e, Dir: s.Dir, Writable: writable,
		HasNamespaces:    r.HasNamespaces,
		AcceptsHardLinks: slices.Contains(p.AcceptedGaps(), core.GapHardLinks),
	}
	for _, v := range catalog.TempVariables {
		if inside && !v.IsForInside(r.Presets) {
			continue
		}
		if value := v.Value(temp); value != "" {
			set(v.Name, value)
		}
	}

	if dir := s.writeShims(catalog.Shims(temp, !inside)); dir != "" {
		set("PATH", dir+string(os.PathListSeparator)+e.Get("PATH"))
	}

	// Tests often expect their temp directory to lie outside any repository.
	if inside && !strings.Contains(s.state, ":") {
		set("GIT_CEILING_DIRECTORIES", strings.TrimSuffix(s.state+":"+e.Get("GIT_CEILING_DIRECTORIES"), ":"))
	}

	for _, standIn := range catalog.StandIns {
		dir := standIn.At.In(e)
		if !filepath.IsAbs(dir) || !writable(dir) || !fspath.IsDir(dir) || writable(standIn.Original.In(e)) {
			continue
		}
		furnish(dir, standIn.Links(e, grantedPaths(p)), s.owner)
		set(standIn.Variable, dir)
	}

	for _, cache := range catalog.Caches {
		if path := cache.Path(e); path == "" || writable(path) {
			continue
		}
		dir := temp.CacheDir(cache.Name)
		if inside {
			dir = filepath.Join(s.state, cacheDir, cache.Name)
		}
		set(cache.Variable, dir)
		if cache.Alias != "" && e.Get(cache.Alias) != "" {
			set(cache.Alias, dir)
		}
	}
	e.SetAll(assignments...)
	return e
}

func grantedPaths(p core.Policy) (paths []string) {
	for _, grant := range p.Grants() {
		paths = append(paths, grant.Path)
	}
	return paths
}
