package scratch

import (
	"path/filepath"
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
// The presets are those that the user named.
func (s *Space) Redirect(e environ.Env, p core.Policy, presets ...string) environ.Env {
	assignments := make([]string, 0, 16)
	set := func(name, value string) { assignments = append(assignments, name+"="+value) }
	inside := s.state != ""
	paths := fspath.Follower{}
	writable := func(path string) bool { return p.Covers(paths.Follow(path).Path) }

	set(RootVariable, p.Root())
	temp := catalog.Temp{Env: e, Dir: s.Dir, Writable: writable}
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

	// In the checkout a moved cache lasts. Outside it, it goes with the run.
	caches := filepath.Join(s.Dir, cacheDir)
	if inside {
		caches = filepath.Join(s.state, cacheDir)
	}
	for _, cache := range catalog.Caches {
		if path := cache.Path(e); path == "" || writable(path) {
			continue
		}
		set(cache.Variable, filepath.Join(caches, cache.Name))
		if cache.Alias != "" && e.Get(cache.Alias) != "" {
			set(cache.Alias, filepath.Join(caches, cache.Name))
		}
	}
	e.SetAll(assignments...)
	return e
}
