package catalog

import "github.com/contain/contain/internal/environ"

// A Cache is one that a variable can move into the checkout, for a run that may
// not write its usual place.
type Cache struct {
	Name     string // of its directory in the checkout
	Variable string
	Alias    string // another spelling of Variable, which is set too if the user has set it
	At       Place
	Off      string // the value, if there is one, that turns the cache off

	isUsed func(environ.Env) bool // nil for a tool that anyone may use
}

// Caches are the caches that can be moved.
var Caches = []Cache{
	{Name: "go-build", Variable: "GOCACHE", At: goBuildCache, Off: "off"},
	{Name: "npm", Variable: "npm_config_cache", Alias: "NPM_CONFIG_CACHE", At: npmCache},
	{Name: "pip", Variable: "PIP_CACHE_DIR", At: pipCache},
	{Name: "sccache", Variable: "SCCACHE_DIR", At: sccacheDir, isUsed: usesSccache},
	{Name: "uv", Variable: "UV_CACHE_DIR", At: uvCache},
}

// Path returns where the cache is for a command, or "" if it is turned off or not used.
func (c Cache) Path(e environ.Env) string {
	path := c.At.In(e)
	if c.Off != "" && path == e.Abs(c.Off) || c.isUsed != nil && !c.isUsed(e) {
		return ""
	}
	return path
}

// MovablePlaces lists the stores and caches that a command may point elsewhere.
func MovablePlaces() []Place {
	places := []Place{userCache, xdgState, "${XDG_RUNTIME_DIR}"}
	for _, cache := range Caches {
		places = append(places, cache.At)
	}
	for _, preset := range Presets {
		for _, store := range preset.Stores {
			if preset.InDev {
				places = append(places, store.At)
			}
		}
	}
	return places
}
