//go:build linux

package catalog

import (
	"testing"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

func TestTempVariables(t *testing.T) {
	const unchanged = ""
	cases := []struct {
		name string
		vars []string
		file string
		want string
	}{
		{name: "JAVA_TOOL_OPTIONS", want: `-Djava.io.tmpdir="/a b"`},
		{name: "JAVA_TOOL_OPTIONS", vars: []string{"JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=$O"}, want: `-Djava.io.tmpdir=$O -Djava.io.tmpdir="/a b"`},
		{name: "JAVA_TOOL_OPTIONS", vars: []string{"JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=~/t"}, want: "-Djava.io.tmpdir=~/t"},
		{
			name: "JAVA_TOOL_OPTIONS", file: "~/.local/share/kotlin/daemon/one.run",
			want: `-Djava.io.tmpdir="/a b" -Dkotlin.daemon.options="runFilesPath=/a b/.lent/kotlin-daemons"`,
		},
		{name: "SCCACHE_SERVER_UDS", want: unchanged},
		{name: "SCCACHE_SERVER_UDS", vars: []string{"RUSTC_WRAPPER=$O/sccache"}, want: "/a b/sccache.socket"},
		{name: "SCCACHE_SERVER_UDS", file: "~/.cache/sccache/0", want: "/a b/sccache.socket"},
		{name: "UV_LINK_MODE", want: "copy"},
		{name: "UV_LINK_MODE", vars: []string{"UV_CACHE_DIR=$O"}, want: unchanged},
		{name: "npm_config_package_import_method", want: unchanged},
		{name: "BUN_OPTIONS", want: unchanged},
		{name: "BUN_OPTIONS", vars: []string{"PATH=$O", "BUN_OPTIONS=--smol"}, file: "$O/bun", want: "--smol --backend=copyfile"},
		{name: "GRADLE_OPTS", vars: []string{"GRADLE_OPTS=-Xmx1g"}, want: `-Xmx1g -Dorg.gradle.daemon.registry.base="/a b/.lent/gradle-daemons"`},
		{name: "WAYLAND_DISPLAY", vars: []string{"WAYLAND_DISPLAY=wayland-0", "XDG_RUNTIME_DIR=$O"}, want: "$O/wayland-0"},
		{name: "WAYLAND_DISPLAY", vars: []string{"XDG_RUNTIME_DIR=$O"}, want: unchanged},
		{name: "DBUS_SESSION_BUS_ADDRESS", vars: []string{"XDG_RUNTIME_DIR=$O"}, file: "$O/bus", want: "unix:path=$O/bus"},
		{name: "DBUS_SESSION_BUS_ADDRESS", vars: []string{"XDG_RUNTIME_DIR=$O"}, want: unchanged},
		{name: "pnpm_config_store_dir", want: "~/.local/share/pnpm/store"},
		{name: "pnpm_config_store_dir", vars: []string{"PNPM_HOME=$O"}, want: unchanged},
		{name: "pnpm_config_store_dir", vars: []string{"npm_config_store_dir=~/store"}, want: unchanged},
		{name: "npm_config_store_dir", want: unchanged},
		{name: "npm_config_store_dir", file: "~/.local/share/pnpm/store/v10/index", want: "~/.local/share/pnpm/store"},
		{name: "DOTNET_CLI_HOME", want: "/a b"},
		{name: "DOTNET_CLI_HOME", file: "~/.nuget/NuGet/NuGet.Config", want: unchanged},
		{name: "NUGET_PACKAGES", want: "~/.nuget/packages"},
		{name: "IPYTHONDIR", vars: []string{"IPYTHONDIR=$O/missing"}, want: "/a b/.lent/ipython"},
		{name: "IPYTHONDIR", vars: []string{"IPYTHONDIR=$O"}, want: unchanged},
		{name: "BUNDLE_USER_HOME", want: "~/.bundle"},
		{name: "xcrun_db", want: unchanged},
	}
	rows := map[string]TempVariable{}
	for _, row := range TempVariables {
		rows[row.Name] = row
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := testworld.New(t)
			if c.file != "" {
				w.Write(c.file, "")
			}
			inHome := func(path string) bool { return fspath.Within(w.Home, path) }
			got := rows[c.name].Value(Temp{Env: w.Env(c.vars...), Dir: "/a b", Writable: inHome, HasNamespaces: func() bool { return false }})
			if got != w.Spell(c.want) {
				t.Errorf("with %v: got %q, want %q", c.vars, w.Abridge(got), c.want)
			}
		})
	}
}

func TestAJavaPropertyMayHoldQuotes(t *testing.T) {
	if got, want := addProperty("", "p", `a"b'c`), `-Dp="a"'"'"b'c"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
