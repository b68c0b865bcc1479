package catalog

import (
	"path/filepath"

	"github.com/contain/contain/internal/environ"
)

// A Cache is one that a variable can move into the checkout, for a run that may
// not write its usual place.
type Cache struct {
	Name     string // of its directory in the checkout
	Variable string
	Alias    string // another spelling of Variable, which is set too if the user has set it
	At       Place
	Off      string // the value, if there is one, that turns the cache off
}

// Caches are the caches that can be moved.
var Caches = []Cache{
	{Name: "go-build", Variable: "GOCACHE", At: "${go.GOCACHE:-" + userCache + "/go-build}", Off: "off"},
	{Name: "npm", Variable: "npm_config_cache", Alias: "NPM_CONFIG_CACHE", At: npmCache},
	{Name: "pip", Variable: "PIP_CACHE_DIR", At: "${PIP_CACHE_DIR:-" + userCache + "/pip}"},
	{Name: "uv", Variable: "UV_CACHE_DIR", At: "${UV_CACHE_DIR:-" + xdgCache + "/uv}"},
}

// Path returns where the cache is for a command, or "" if it is turned off.
func (c Cache) Path(e environ.Env) string {
	path := c.At.In(e)
	if c.Off != "" && path == e.Abs(c.Off) {
		return ""
	}
	return path
}

// A Temp is a run's scratch directory, and what the rows below may ask about the run.
type Temp struct {
	Env      environ.Env
	Dir      string
	Writable func(path string) bool
}

// A TempVariable sends some program's temp files to the scratch directory.
type TempVariable struct {
	Name string
	For  string // who reads it, for the docs

	// OutsideOnly keeps it from runs whose scratch space is in the checkout. That is
	// strict's default, whose environment is released.
	OutsideOnly bool

	// Value returns "" to leave the variable as it is.
	Value func(Temp) string
}

// TempVariables are set for a run, in this order.
var TempVariables = []TempVariable{
	{Name: "TMPDIR", For: "Most programs", Value: scratchDir},
	{Name: "TMP", For: "Ported programs", Value: scratchDir},
	{Name: "TEMP", For: "Ported programs", Value: scratchDir},
	{Name: "TMPPREFIX", For: "zsh", Value: func(t Temp) string { return filepath.Join(t.Dir, "zsh") }},
	{Name: "GOTMPDIR", For: "go, if it is set to an unwritable place", Value: func(t Temp) string {
		if dir := Place("${go.GOTMPDIR}").In(t.Env); dir != "" && !t.Writable(dir) {
			return t.Dir
		}
		return ""
	}},
}

func scratchDir(t Temp) string { return t.Dir }

// MovablePlaces lists the stores and caches that a command may point elsewhere.
func MovablePlaces() []Place {
	places := []Place{userCache, xdgState}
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
