package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A StandIn is a lasting directory of contain's own. It takes the place of one to
// which tools must add, but which holds too much for a run to be granted it. Symlinks
// in it lead to what the run should still find in the original.
type StandIn struct {
	Variable string
	For      string // for the docs
	Original Place
	At       Place

	// Links returns the symlinks' targets by their names, which are relative to At.
	// granted are the run's writable paths.
	Links func(e environ.Env, granted []string) map[string]string
}

// StandIns are used in a run that may write them, and may not write the originals.
var StandIns = []StandIn{
	{Variable: "XDG_CACHE_HOME", For: "Tools whose caches have no grant", Original: xdgCache, At: toolCaches, Links: knownCaches},
	{Variable: "UV_PYTHON_INSTALL_DIR", For: "The Pythons that uv downloads", Original: uvPythons, At: ownPythons, Links: entriesIn(uvPythons, "[^.]*")},
	// What a run has mise trust would otherwise be run outside, as soon as the user enters the directory.
	{Variable: "MISE_STATE_DIR", For: "What mise trusts", Original: miseState, At: ownMiseState, Links: entriesIn(miseState, "trusted-configs", "ignored-configs")},
}

// readInCache is what tools only read or connect to in the cache directory.
var readInCache = []Place{
	xdgCache + "/git/credential", // the socket of git's credential cache
	huggingFaceHome + "/token", huggingFaceHome + "/stored_tokens", huggingFaceHome + "/accelerate",
}

// knownCaches keeps each tool that the catalogue knows at the cache that it has outside.
func knownCaches(e environ.Env, granted []string) map[string]string {
	places := slices.Clone(readInCache)
	for _, b := range Bindings {
		places = append(places, b.Write...)
	}
	for _, preset := range Presets {
		for _, store := range preset.Stores {
			places = append(places, store.At)
		}
	}
	// Once XDG_CACHE_HOME is set, bun looks for its store there.
	links := map[string]string{".bun/install/cache": bunStore.In(e)}
	add := func(cache string, paths []string) {
		for _, path := range paths {
			if name, isBeneath := strings.CutPrefix(path, cache+"/"); isBeneath && !fspath.Within("contain", name) {
				links[name] = path
			}
		}
	}
	paths := pathsIn(e, places)
	for _, cache := range slices.Compact(pathsIn(e, []Place{userCache, xdgCache})) {
		add(fspath.Resolve(cache), granted)
		add(cache, paths)
	}
	return links
}

// entriesIn links each entry of the matching directories of original. Tools can then
// add to those directories, and uv would pass over a Python that is itself a symlink.
func entriesIn(original Place, patterns ...string) func(environ.Env, []string) map[string]string {
	return func(e environ.Env, _ []string) map[string]string {
		links, top := map[string]string{}, original.In(e)
		dirs, _ := os.ReadDir(top)
		for _, dir := range dirs {
			if !dir.IsDir() || !matchesAny(patterns, dir.Name()) {
				continue
			}
			entries, _ := os.ReadDir(filepath.Join(top, dir.Name()))
			for _, entry := range entries {
				name := filepath.Join(dir.Name(), entry.Name())
				links[name] = filepath.Join(top, name)
			}
		}
		return links
	}
}
