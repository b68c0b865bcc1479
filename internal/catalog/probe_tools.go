package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/jsonc"
)

// These probes need more than one key of one file.

func bunCache(e environ.Env) string {
	const bunfig Place = "${XDG_CONFIG_HOME:-~}/.bunfig.toml"
	configured := first(tomlKey(bunfig, "install", "cache", "dir"), tomlKey(bunfig, "install", "cache"))
	return first(configured, Place("${BUN_INSTALL}/install/cache").In, Place("${XDG_CACHE_HOME}/.bun/install/cache").In)(e)
}

// composerCache follows composer, which keeps its cache in its home unless that
// home is the XDG one.
func composerCache(e environ.Env) string {
	home, cache := xdgConfig.In(e)+"/composer", ""
	switch old := e.Expand("~/.composer"); {
	case e.Get("COMPOSER_HOME") != "":
		home = e.Abs(e.Get("COMPOSER_HOME"))
		cache = home + "/cache"
	case fspath.IsDir(old) && !fspath.IsDir(home):
		home = old
		cache = existing("~/.composer/cache")(e)
	}
	data := fspath.Peek(home + "/config.json")
	if len(data) == 0 {
		return cache
	}
	settings, _ := jsonc.Decode(data)
	return cmp.Or(nestedString(settings, "config", "cache-dir"), cache)
}

// condaPackages returns the first of pkgs_dirs, to which conda and mamba download.
func condaPackages(e environ.Env) string {
	if list := e.Get("CONDA_PKGS_DIRS"); list != "" {
		dir, _, _ := strings.Cut(list, ",")
		return dir
	}
	// The list is either "[a, b]", or lines that start with a dash.
	_, list, _ := strings.Cut("\n"+peekText("~/.condarc", e), "\npkgs_dirs:")
	list = strings.TrimSpace(list)
	if !strings.HasPrefix(list, "[") && !strings.HasPrefix(list, "- ") {
		return ""
	}
	entry := strings.TrimSpace(list[1:])
	if end := strings.IndexAny(entry, ",]\n"); end >= 0 {
		entry = entry[:end]
	}
	return expandVariables(e, yamlScalar(entry))
}

// condaRoot returns the installation that holds the conda program.
func condaRoot(e environ.Env) string {
	program := cmp.Or(e.Get("CONDA_EXE"), findProgram(e, "conda"))
	if !filepath.IsAbs(program) {
		return ""
	}
	root := filepath.Dir(filepath.Dir(fspath.Resolve(program)))
	if !fspath.IsDir(root + "/conda-meta") {
		return ""
	}
	return root
}

func findProgram(e environ.Env, name string) string {
	for _, dir := range e.SearchPath() {
		if path := filepath.Join(dir, name); !fspath.IsMissing(path) {
			return path
		}
	}
	return ""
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

func mavenSettings(e environ.Env) string {
	value := xmlBetween(peekText("~/.m2/settings.xml", e), "<localRepository>", "</localRepository>")
	return expandVariables(e, strings.NewReplacer("${user.home}", e.Home, "${env.", "${").Replace(value))
}

const nugetConfig = dotnetHome + "/.nuget/NuGet/NuGet.Config"

func nugetSettings(e environ.Env) string {
	element := xmlBetween(peekText(nugetConfig, e), `key="globalPackagesFolder"`, ">")
	return xmlBetween(element, `value="`, `"`)
}

// pnpmSetting reads store-dir or cache-dir. Since version 11, pnpm has its own
// variables and a YAML file; before, it shared npm's.
func pnpmSetting(what string) reader {
	const config Place = "${XDG_CONFIG_HOME:-${macos.preferences:-~/.config}}/pnpm"
	name := "pnpm_config_" + what + "_dir"
	return first(
		variable(name), variable(strings.ToUpper(name)), variable("npm_config_"+what+"_dir"),
		yamlKey(config+"/config.yaml", what+"Dir"), npmKey("~/.npmrc", what+"-dir"), npmKey(config+"/rc", what+"-dir"),
	)
}

// pnpmDiskStore finds the store that pnpm makes at the top of another disk, for
// the projects that are not on the home's.
func pnpmDiskStore(e environ.Env) string {
	for dir := range fspath.Upward(e.Abs(".")) {
		if fspath.Within(dir, e.Home) {
			break
		}
		// Not a symlink: a run in dir could have planted one.
		store := filepath.Join(dir, ".pnpm-store")
		if info, err := os.Lstat(store); err == nil && info.IsDir() {
			return store
		}
	}
	return ""
}

// tofuPlugins reads plugin_cache_dir, in which OpenTofu and Terraform expand $NAME.
func tofuPlugins(e environ.Env) string {
	const key = "plugin_cache_dir"
	read := first(npmKey("${TF_CLI_CONFIG_FILE:-~/.tofurc}", key), npmKey(xdgConfig+"/opentofu/tofurc", key), npmKey("~/.terraformrc", key))
	return os.Expand(read(e), e.Get)
}
