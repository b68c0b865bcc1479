package catalog

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// These work out the values of TempVariables.

func scratchDir(t Temp) string { return t.Dir }

func goTemp(t Temp) string {
	if dir := Place("${go.GOTMPDIR}").In(t.Env); dir != "" && !t.Writable(dir) {
		return t.Dir
	}
	return ""
}

// macCache moves a cache that Apple's tools keep under /var/folders, unless the
// user has put it in a writable place.
func macCache(own Place, name string) func(Temp) string {
	return func(t Temp) string {
		if runtime.GOOS != "darwin" || t.canWrite(own) {
			return ""
		}
		return t.CacheDir(name)
	}
}

func (t Temp) canWrite(place Place) bool {
	path := place.In(t.Env)
	return path != "" && t.Writable(path)
}

func javaOptions(t Temp) string {
	options := t.Env.Get("JAVA_TOOL_OPTIONS")
	if own := javaProperty("JAVA_TOOL_OPTIONS", "java.io.tmpdir")(t.Env); own == "" || !t.Writable(t.Env.Abs(own)) {
		options = addProperty(options, "java.io.tmpdir", t.Dir)
	}
	return kotlinDaemons(t, options)
}

// addProperty appends to a list of Java's options, where the last value counts.
// Java has no escapes, so a double quote goes between single ones.
func addProperty(options, name, value string) string {
	if strings.ContainsAny(value, " \t\r\n'\"") {
		value = `"` + strings.ReplaceAll(value, `"`, `"'"'"`) + `"`
	}
	return strings.TrimSpace(options + " -D" + name + "=" + value)
}

// waylandSocket and sessionBus keep two sockets within reach that programs
// would otherwise look for in the new XDG_RUNTIME_DIR.
func waylandSocket(t Temp) string {
	name, dir := t.Env.Get("WAYLAND_DISPLAY"), t.Env.Get("XDG_RUNTIME_DIR")
	if name == "" || dir == "" || filepath.IsAbs(name) {
		return ""
	}
	return filepath.Join(dir, name)
}

func sessionBus(t Temp) string {
	socket := Place("${XDG_RUNTIME_DIR}/bus").In(t.Env)
	if t.Env.Get("DBUS_SESSION_BUS_ADDRESS") != "" || socket == "" || fspath.IsMissing(socket) {
		return ""
	}
	return "unix:path=" + socket
}

// chromiumCrashes keeps the reports out of the user's browser profile, where
// they go whatever --user-data-dir says.
func chromiumCrashes(t Temp) string {
	if t.canWrite("${BREAKPAD_DUMP_LOCATION}") {
		return ""
	}
	return t.lend("crashes")
}

// pnpmUsualStore names the store, because pnpm would otherwise choose it by
// trying a hard link into its home, which no run may write. With another store
// than outside, it refuses to touch node_modules.
func pnpmUsualStore(t Temp) string {
	isUsersChoice := pnpmSetting("store")(t.Env) != ""
	if isUsersChoice || !t.canWrite(pnpmStore) {
		return ""
	}
	return pnpmStore.In(t.Env)
}

// pnpm10UsualStore is set only where it is needed, since npm 11 warns of it.
func pnpm10UsualStore(t Temp) string {
	if store := pnpmUsualStore(t); store != "" && hasPnpm10Store(store) {
		return store
	}
	return ""
}

func hasPnpm10Store(store string) bool {
	return fspath.IsDir(store+"/v10") || fspath.IsDir(store+"/v3")
}

// bundlerUsualHome keeps bundler from testing the home. If that is on a read-only
// mount, it warns and starts with a cold cache.
func bundlerUsualHome(t Temp) string {
	if !t.canWrite(bundlerHome + "/cache") {
		return ""
	}
	return bundlerHome.In(t.Env)
}

// lendIfMissing stands in for a directory that a tool must make on first use.
// While it is missing, there are no settings of the user's to hide.
func lendIfMissing(place Place, name string) func(Temp) string {
	return func(t Temp) string {
		if !fspath.IsMissing(place.In(t.Env)) || t.canWrite(place) {
			return ""
		}
		return t.lend(name)
	}
}

// dotnetFirstHome lends dotnet a home, since on first use it must write its
// settings. Once the user has settings, they would be hidden, so it stops.
func dotnetFirstHome(t Temp) string {
	if !t.canWrite(nugetPackages) || !fspath.IsMissing(nugetConfig.In(t.Env)) {
		return ""
	}
	return t.Dir
}

func dotnetFirstStore(t Temp) string {
	if dotnetFirstHome(t) == "" {
		return ""
	}
	return nugetPackages.In(t.Env)
}
