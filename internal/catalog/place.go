// Package catalog is what contain knows of other programs, as tables: where
// providers keep their state, where tools keep their stores and caches, and
// which places are too sensitive to propose.
//
// To add a tool, add a row and a test. Planning, advice, completions and the
// tables in the docs all read these rows.
package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
)

// A Place is a path as a tool works it out, in the notation of the shell:
//
//	~/.npm
//	${CARGO_HOME:-~/.cargo}/registry
//	${GOMODCACHE:-${GOPATH:-~/go}/pkg/mod}
//
// A name with a dot in it, such as npm.cache, is not a variable but a row of
// the probes table. A Place whose variable is unset and has no default is nowhere.
type Place string

// The places that many tools build on.
const (
	xdgCache  Place = "${XDG_CACHE_HOME:-~/.cache}"
	xdgConfig Place = "${XDG_CONFIG_HOME:-~/.config}"
	xdgData   Place = "${XDG_DATA_HOME:-~/.local/share}"
	xdgState  Place = "${XDG_STATE_HOME:-~/.local/state}"

	// userCache and userConfig are the XDG ones, except on macOS.
	userCache  = "${macos.caches:-" + xdgCache + "}"
	userConfig = "${macos.support:-" + xdgConfig + "}"
)

// OwnState returns the path beneath the directory where contain keeps what outlasts
// a run, or "" if there is no home for it. No run may write there.
func OwnState(e environ.Env, beneath ...string) string {
	base := e.Get("XDG_STATE_HOME")
	if !filepath.IsAbs(base) { // a relative one would lie in the checkout
		base = xdgState.In(environ.Env{Home: e.Home})
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "contain", filepath.Join(beneath...))
}

// In returns the path for a command with the environment e, or "" if the place is nowhere.
func (p Place) In(e environ.Env) string {
	path := p.substitute(func(name string) string {
		if value := lookUp(e, name); value != "" {
			return e.Abs(value)
		}
		return ""
	})
	return e.Expand(path)
}

// Default returns the path on Linux when nothing moves it, with ~ for the home.
func (p Place) Default() string { return p.substitute(func(string) string { return "" }) }

// Follows describes, for people, each variable and setting that moves the place.
func (p Place) Follows() (settings []string) {
	p.substitute(func(name string) string {
		settings = append(settings, describe(name)...)
		return ""
	})
	return slices.Compact(settings)
}

// Variable returns the environment variable that moves the place most directly, or "".
func (p Place) Variable() string {
	for _, setting := range p.Follows() {
		if !strings.ContainsAny(setting, " ./") {
			return setting
		}
	}
	return ""
}

func (p Place) substitute(value func(name string) string) string {
	text, isReference := strings.CutPrefix(string(p), "${")
	if !isReference {
		return text
	}
	end := closingBrace(text)
	name, fallback, _ := strings.Cut(text[:end], ":-")
	base := value(name)
	if base == "" {
		base = Place(fallback).substitute(value)
	}
	if base == "" {
		return ""
	}
	return base + text[end+1:]
}

// closingBrace finds the end of a reference whose opening has been read.
func closingBrace(text string) int {
	depth := 1
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	panic("catalog: a Place lacks a closing brace: " + text)
}

// pathsIn returns the paths of those places that are somewhere.
func pathsIn(e environ.Env, places []Place) (paths []string) {
	for _, place := range places {
		if path := place.In(e); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
