package catalog

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A probe reads a setting that a plain variable cannot express. It starts no process.
type probe struct {
	name    string
	follows []string // for the docs
	read    func(environ.Env) string
}

// probes is filled in by init, because some probes resolve a Place themselves.
var probes []probe

func init() {
	probes = []probe{
		{name: "macos.caches", read: onMac("~/Library/Caches")},
		{name: "macos.support", read: onMac("~/Library/Application Support")},
		goProbe("GOPATH"), goProbe("GOMODCACHE"), goProbe("GOCACHE"), goProbe("GOTMPDIR"),
		{name: "npm.cache", follows: []string{"npm_config_cache", "~/.npmrc"}, read: npmCacheSetting},
	}
}

func probeNamed(name string) (probe, bool) {
	for _, p := range probes {
		if p.name == name {
			return p, true
		}
	}
	return probe{}, false
}

func lookUp(e environ.Env, name string) string {
	if p, isProbe := probeNamed(name); isProbe {
		return p.read(e)
	}
	return e.Get(name)
}

func describe(name string) []string {
	if p, isProbe := probeNamed(name); isProbe {
		return p.follows
	}
	return []string{name}
}

func onMac(path string) func(environ.Env) string {
	return func(environ.Env) string {
		if runtime.GOOS == "darwin" {
			return path
		}
		return ""
	}
}

// goProbe reads a variable as the go command does. Of a list, the first entry counts.
func goProbe(variable string) probe {
	return probe{name: "go." + variable, follows: []string{variable, "go env -w"}, read: func(e environ.Env) string {
		value := e.Get(variable)
		if value == "" && e.Get("GOENV") != "off" {
			value = fspath.PeekSetting(("${GOENV:-" + userConfig + "/go/env}").In(e), variable)
		}
		if variable == "GOPATH" {
			value, _, _ = strings.Cut(value, string(filepath.ListSeparator))
		}
		return value
	}}
}

func npmCacheSetting(e environ.Env) string {
	return cmp.Or(e.Get("npm_config_cache"), e.Get("NPM_CONFIG_CACHE"), npmValue(e, fspath.PeekSetting(e.Expand("~/.npmrc"), "cache")))
}

// npmValue reads a value in an .npmrc as npm does: without its quotes or its
// comment, and with each ${NAME} that is set replaced. ${NAME?} may be unset.
func npmValue(e environ.Env, text string) (value string) {
	if n := len(text); n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : n-1]
	} else if i := strings.IndexAny(text, ";#"); i >= 0 {
		text = strings.TrimSpace(text[:i])
	}
	for {
		before, rest, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return value + text
		}
		name, optional := strings.CutSuffix(name, "?")
		replacement := e.Get(name)
		if replacement == "" && !optional {
			replacement = "${" + name + "}"
		}
		value, text = value+before+replacement, after
	}
}
