package catalog

import (
	"runtime"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A probe reads a setting that a plain variable cannot express. It starts no
// process, and reads only the user's own files: a project's settings lie in the
// checkout, where a command could change them to widen the next run.
type probe struct {
	name    string
	follows []string // for the docs
	read    reader
}

// A reader returns a path, or "" if nothing is set.
type reader func(environ.Env) string

// probes is filled in by init, because some probes resolve a Place themselves.
var probes []probe

func init() {
	probes = []probe{
		{name: "macos.caches", read: onMac("~/Library/Caches")},
		{name: "macos.coursier", read: onMac("~/Library/Caches/Coursier")},
		{name: "macos.gemini", read: onMac("/Library/Application Support/GeminiCli")},
		{name: "macos.jupyter", read: onMac("~/Library/Jupyter")},
		{name: "macos.keychains", read: onMac("~/Library/Keychains")},
		{name: "macos.preferences", read: onMac("~/Library/Preferences")},
		{name: "macos.sccache", read: onMac("~/Library/Caches/Mozilla.sccache")},
		{name: "macos.support", read: onMac("~/Library/Application Support")},
		{name: "macos.swiftpm", read: onMac("~/Library/Caches/org.swift.swiftpm")},
		{name: "macos.yarn", read: onMac("~/Library/Caches/Yarn")},

		{name: "bun.cache", follows: []string{"~/.bunfig.toml", "BUN_INSTALL", "XDG_CACHE_HOME"}, read: bunCache},
		{name: "bundler.path", follows: []string{"BUNDLE_PATH", "bundle config --global"}, read: first(
			variable("BUNDLE_PATH"), yamlKey("${BUNDLE_USER_CONFIG:-"+bundlerHome+"/config}", "BUNDLE_PATH"))},
		{name: "composer.cache", follows: []string{"COMPOSER_HOME", "composer config --global"}, read: composerCache},
		{name: "conda.packages", follows: []string{"CONDA_PKGS_DIRS", "~/.condarc"}, read: condaPackages},
		{name: "conda.root", follows: []string{"conda info --base"}, read: condaRoot},
		goProbe("GOPATH"), goProbe("GOMODCACHE"), goProbe("GOCACHE"), goProbe("GOTMPDIR"),
		{name: "gradle.home", follows: []string{"GRADLE_USER_HOME", "-Dgradle.user.home"}, read: first(
			javaProperty("GRADLE_OPTS", "gradle.user.home"), variable("GRADLE_USER_HOME"))},
		{name: "mamba.root", read: existing("~/micromamba")},
		{name: "maven.repository", follows: []string{"-Dmaven.repo.local", "~/.m2/settings.xml"}, read: first(
			javaProperty("MAVEN_ARGS", "maven.repo.local"), javaProperty("MAVEN_OPTS", "maven.repo.local"), mavenSettings)},
		{name: "npm.cache", follows: []string{"npm_config_cache", "~/.npmrc"}, read: first(
			variable("npm_config_cache"), variable("NPM_CONFIG_CACHE"), npmKey("~/.npmrc", "cache"))},
		{name: "nuget.packages", follows: []string{"NuGet.Config"}, read: nugetSettings},
		{name: "pip.cache", follows: []string{"pip.conf"}, read: first(
			iniKey(xdgConfig+"/pip/pip.conf", "cache-dir"), iniKey("~/.pip/pip.conf", "cache-dir"))},
		{name: "pnpm.cache", follows: []string{"pnpm_config_cache_dir", "pnpm config"}, read: pnpmSetting("cache")},
		{name: "pnpm.store", follows: []string{"pnpm_config_store_dir", "pnpm config"}, read: first(pnpmSetting("store"), pnpmDiskStore)},
		{name: "pnpm.data", follows: []string{"XDG_DATA_HOME"}, read: first(variable("XDG_DATA_HOME"), onMac("~/Library"))},
		{name: "sccache.dir", follows: []string{"sccache/config"}, read: tomlKey("${SCCACHE_CONF:-"+xdgConfig+"/sccache/config}", "cache", "disk", "dir")},
		{name: "tofu.plugins", follows: []string{"~/.tofurc", "~/.terraformrc"}, read: tofuPlugins},
		{name: "uv.cache", follows: []string{"uv.toml"}, read: tomlKey(xdgConfig+"/uv/uv.toml", "cache-dir")},
		{name: "yarn.cache", follows: []string{"~/.yarnrc"}, read: lineKey("~/.yarnrc", "cache-folder ")},
		{name: "yarn.global", follows: []string{"~/.yarnrc.yml", "XDG_DATA_HOME"}, read: first(
			yamlKey("~/.yarnrc.yml", "globalFolder"), Place("${XDG_DATA_HOME}/yarn/berry").In)},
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

// first asks the readers in the tool's order of precedence.
func first(readers ...reader) reader {
	return func(e environ.Env) string {
		for _, read := range readers {
			if value := read(e); value != "" {
				return value
			}
		}
		return ""
	}
}

func variable(name string) reader {
	return func(e environ.Env) string { return e.Get(name) }
}

func onMac(path string) reader {
	return func(environ.Env) string {
		if runtime.GOOS == "darwin" {
			return path
		}
		return ""
	}
}

// existing reads as the place if that is a directory.
func existing(place Place) reader {
	return func(e environ.Env) string {
		if path := place.In(e); fspath.IsDir(path) {
			return path
		}
		return ""
	}
}
