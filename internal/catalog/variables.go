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

	{
		Name: "JAVA_TOOL_OPTIONS", For: "Java: adds `-Djava.io.tmpdir`",
		OutsideOnly: true, OrWith: []string{"gradle", "maven"}, Value: javaTemp,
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
