package catalog

import (
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/environ"
)

// A Temp is a run's scratch directory, and what the rows below may ask about the run.
type Temp struct {
	Env      environ.Env
	Dir      string
	Writable func(path string) bool

	HasNamespaces    func() bool // in which no hard link can join two grants
	AcceptsHardLinks bool
}

// lend returns a place in the scratch directory that is removed with the run.
func (t Temp) lend(name string) string { return filepath.Join(t.Dir, LentDir, name) }

// CacheDir returns where to put a cache whose usual place is not writable: in
// contain's own caches if the run has them, and otherwise in the scratch directory.
func (t Temp) CacheDir(name string) string {
	if t.canWrite(toolCaches) {
		return filepath.Join(toolCaches.In(t.Env), name)
	}
	return t.lend(name)
}

// A TempVariable keeps some program from writing where a run cannot, mostly by
// sending it to the scratch directory.
type TempVariable struct {
	Name string
	For  string // who reads it, for the docs

	// OutsideOnly keeps it from runs whose scratch space is in the checkout. That is
	// strict's default, which changes the environment as little as it can.
	OutsideOnly bool
	// OrWith names the presets that need it, and so bring it to those runs too.
	OrWith []string

	// Value returns "" to leave the variable as it is.
	Value func(Temp) string
}

// IsForInside reports whether v is set for a run that has its scratch space in
// the checkout, and was given these presets.
func (v TempVariable) IsForInside(presets []string) bool {
	return !v.OutsideOnly || slices.ContainsFunc(v.OrWith, func(name string) bool { return slices.Contains(presets, name) })
}

// TempVariables are set for a run, in this order.
var TempVariables = []TempVariable{
	{Name: "TMPDIR", For: "Most programs", Value: scratchDir},
	{Name: "TMP", For: "Ported programs", Value: scratchDir},
	{Name: "TEMP", For: "Ported programs", Value: scratchDir},
	{Name: "TMPPREFIX", For: "zsh", Value: func(t Temp) string { return filepath.Join(t.Dir, "zsh") }},
	{Name: "GOTMPDIR", For: "go, if it is set to an unwritable place", Value: goTemp},
	{Name: "xcrun_db", For: "xcrun, on macOS", Value: macCache("${xcrun_db}", "xcrun_db")},
	{Name: "CLANG_MODULE_CACHE_PATH", For: "clang and swift, on macOS", Value: macCache("${CLANG_MODULE_CACHE_PATH}", "clang-modules")},
	{Name: "CLAUDE_CODE_TMPDIR", For: "claude, on macOS or if it is set to an unwritable place", Value: claudeTemp},
	{Name: "SCCACHE_SERVER_UDS", For: "sccache, if you use it: a server for this run alone", Value: sccacheSocket},
	{Name: "SCCACHE_SERVER_PORT", For: "The same for its older versions", Value: sccachePort},

	{Name: "pnpm_config_package_import_method", For: "pnpm, if its store is writable: no hard links", Value: pnpmCopies},
	{Name: "npm_config_package_import_method", For: "The same for pnpm 10, if you have used it", Value: pnpm10Copies},
	{Name: "UV_LINK_MODE", For: "The same for uv, on Linux", Value: uvCopies},
	{Name: "BUN_OPTIONS", For: "The same for bun, on Linux without namespaces", Value: bunCopies},
	{Name: "CONDA_ALWAYS_COPY", For: "The same for conda", Value: copyFrom("true", condaStore, "${conda.root}/pkgs")},
	{Name: "MAMBA_ALWAYS_COPY", For: "The same for mamba", Value: copyFrom("true", mambaStore)},
	{Name: "PIXI_NO_HARD_LINKS", For: "The same for pixi", Value: copyFrom("true", pixiCache)},

	{
		Name: "JAVA_TOOL_OPTIONS", For: "Java: adds `-Djava.io.tmpdir`, and a list of Kotlin's daemons for this run alone",
		OutsideOnly: true, OrWith: []string{"gradle", "maven"}, Value: javaOptions,
	},
	{
		Name: "GRADLE_OPTS", For: "gradle: adds a list of daemons for this run alone",
		OutsideOnly: true, OrWith: []string{"gradle"}, Value: gradleDaemons,
	},
	{Name: "TMUX_TMPDIR", For: "tmux", OutsideOnly: true, Value: scratchDir},
	{
		Name: "XDG_RUNTIME_DIR", For: "pnpm, and others that keep locks and sockets there",
		OutsideOnly: true, OrWith: []string{"pnpm"}, Value: scratchDir,
	},
	{
		Name: "WAYLAND_DISPLAY", For: "The clipboard: the full path of its socket",
		OutsideOnly: true, OrWith: []string{"pnpm"}, Value: waylandSocket,
	},
	{
		Name: "DBUS_SESSION_BUS_ADDRESS", For: "The keyring: the full path of the session bus",
		OutsideOnly: true, OrWith: []string{"pnpm"}, Value: sessionBus,
	},
	{Name: "BREAKPAD_DUMP_LOCATION", For: "Chromium's crash reporter", OutsideOnly: true, Value: chromiumCrashes},
	{
		Name: "pnpm_config_store_dir", For: "pnpm: the store that it uses outside",
		OutsideOnly: true, OrWith: []string{"pnpm"}, Value: pnpmUsualStore,
	},
	{
		Name: "npm_config_store_dir", For: "The same for pnpm 10, if you have used it",
		OutsideOnly: true, OrWith: []string{"pnpm"}, Value: pnpm10UsualStore,
	},
	{
		Name: "BUNDLE_USER_HOME", For: "bundler: the directory that it uses outside",
		OutsideOnly: true, OrWith: []string{"bundler"}, Value: bundlerUsualHome,
	},
	{
		Name: "DOTNET_CLI_HOME", For: "dotnet, until you have used it outside",
		OutsideOnly: true, OrWith: []string{"dotnet"}, Value: dotnetFirstHome,
	},
	{
		Name: "NUGET_PACKAGES", For: "The same: the store that it will use outside",
		OutsideOnly: true, OrWith: []string{"dotnet"}, Value: dotnetFirstStore,
	},
	{
		Name: "IPYTHONDIR", For: "IPython, until you have used it outside",
		OutsideOnly: true, OrWith: []string{"jupyter"}, Value: lendIfMissing("${IPYTHONDIR:-~/.ipython}", "ipython"),
	},
	{
		Name: "JUPYTER_CONFIG_DIR", For: "The same for jupyter",
		OutsideOnly: true, OrWith: []string{"jupyter"}, Value: lendIfMissing("${JUPYTER_CONFIG_DIR:-~/.jupyter}", "jupyter"),
	},
	{Name: "JUPYTER_RUNTIME_DIR", For: "The same for a jupyter that is not on `PATH`", OutsideOnly: true, Value: lendIfMissing(jupyterRuntime, "kernels")},
}
