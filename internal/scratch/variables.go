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
func (s *Space) Redirect(original environ.Env, p core.Policy, presets ...string) environ.Env {
	e := original
	inside := s.state != ""
	paths := fspath.Follower{}
	writable := func(path string) bool { return p.Covers(paths.Follow(path).Path) }

	e.Set(RootVariable, p.Root())
	temp := catalog.Temp{Env: original, Dir: s.Dir, Writable: writable}
	for _, v := range catalog.TempVariables {
		if inside && !v.IsForInside(presets) {
			continue
		}
		if value := v.Value(temp); value != "" {
			e.Set(v.Name, value)
		}
	}

	// Tests often expect their temp directory to lie outside any repository.
	if inside && !strings.Contains(s.state, ":") {
		e.Set("GIT_CEILING_DIRECTORIES", strings.TrimSuffix(s.state+":"+e.Get("GIT_CEILING_DIRECTORIES"), ":"))
	}

	// In the checkout a moved cache lasts. Outside it, it goes with the run.
	caches := filepath.Join(s.Dir, cacheDir)
	if inside {
		caches = filepath.Join(s.state, cacheDir)
	}
	for _, cache := range catalog.Caches {
		if path := cache.Path(original); path == "" || writable(path) {
			continue
		}
		e.Set(cache.Variable, filepath.Join(caches, cache.Name))
		if cache.Alias != "" && e.Get(cache.Alias) != "" {
			e.Set(cache.Alias, filepath.Join(caches, cache.Name))
		}
	}
	return e
}
