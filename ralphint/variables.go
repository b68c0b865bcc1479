package ralphint

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// redirect returns the command's environment, with temp files sent to the
// scratch directory and each unwritable cache moved under the root.
func redirect(e environ, p core.Policy, scratchName string) []string {
	vars := slices.Clone(e.vars)
	set := func(name, value string) {
		prefix := name + "="
		vars = append(slices.DeleteFunc(vars, func(v string) bool { return strings.HasPrefix(v, prefix) }), prefix+value)
	}
	writable := func(path string) bool { return p.Covers(draft.Follow(path).Path) }
	state := filepath.Join(p.Root(), stateDir)

	temp := filepath.Join(state, scratchName)
	set("TMPDIR", temp)
	set("TMP", temp)
	set("TEMP", temp)
	set("TMPPREFIX", filepath.Join(temp, "zsh"))
	if dir := e.goSetting("GOTMPDIR"); dir != "" && !writable(e.place(dir, "")) {
		set("GOTMPDIR", temp)
	}

	// Tests often expect their temp directory to lie outside any repository.
	if !strings.Contains(state, ":") {
		set("GIT_CEILING_DIRECTORIES", strings.TrimSuffix(state+":"+e.get("GIT_CEILING_DIRECTORIES"), ":"))
	}

	move := func(variable, place, name string) {
		if !writable(place) {
			set(variable, filepath.Join(state, cacheDir, name))
		}
	}
	if dir := e.goSetting("GOCACHE"); dir != "off" {
		move("GOCACHE", e.place(dir, e.cacheDir()+"/go-build"), "go-build")
	}
	move("npm_config_cache", e.npmCache(), "npm")
	if e.get("NPM_CONFIG_CACHE") != "" {
		move("NPM_CONFIG_CACHE", e.npmCache(), "npm")
	}
	move("PIP_CACHE_DIR", e.path("PIP_CACHE_DIR", e.cacheDir()+"/pip"), "pip")
	move("UV_CACHE_DIR", e.path("UV_CACHE_DIR", e.path("XDG_CACHE_HOME", "~/.cache")+"/uv"), "uv")
	return vars
}
