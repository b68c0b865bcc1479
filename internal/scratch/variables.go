package scratch

import (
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

// Redirect returns the command's environment, with temp files sent to this
// space and each unwritable cache moved to where the command can write.
// It fills contain's own caches with the links that they need. The presets are those that the user named.
func (s *Space) Redirect(e environ.Env, p core.Policy, presets ...string) environ.Env {
	assignments := make([]string, 0, 32)
	set := func(name, value string) { assignments = append(assignments, name+"="+value) }
	inside := s.state != ""
	paths := fspath.Follower{}
	writable := func(path string) bool { return p.Covers(paths.Follow(path).Path) }

	set(RootVariable, p.Root())
	temp := catalog.Temp{
		Env: e, Dir: s.Dir, Writable: writable,
		HasNamespaces:    p.Restrictions().Namespaces == core.ModeRequire,
		AcceptsHardLinks: slices.Contains(p.AcceptedGaps(), core.GapHardLinks),
	}
	for _, v := range catalog.TempVariables {
		if inside && !v.IsForInside(presets) {
			continue
		}
		if value := v.Value(temp); value != "" {
			set(v.Name, value)
		}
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
