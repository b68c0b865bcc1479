package catalog

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A HomeLayout knows where applications keep their state in one user's home,
// and which of those places are sensitive. Its paths are resolved.
type HomeLayout struct {
	Home   string
	Shared []string // the directories in which every application has one of its own

	risky []riskyPath
	code  []string // the directories from which programs and start-up files are read
}

type riskyPath struct {
	lower string // in lower case, since macOS ignores case
	risk  Risk
}

// NewHomeLayout looks at the home of a command. It resolves hundreds of paths,
// so keep it off the launch path.
func NewHomeLayout(e environ.Env) HomeLayout {
	l := HomeLayout{Home: fspath.Resolve(e.Home)}
	shared := []Place{xdgConfig, xdgCache, xdgData, xdgState}
	if runtime.GOOS == "darwin" {
		shared = append(shared, userCache, userConfig)
	}
	// Not every program follows the variable, so the default counts as well.
	for _, dir := range slices.Concat(pathsIn(environ.Env{Home: e.Home}, shared), pathsIn(e, shared)) {
		if dir := fspath.Resolve(dir); !slices.Contains(l.Shared, dir) {
			l.Shared = append(l.Shared, dir)
		}
	}
	for _, b := range Bindings {
		l.addRisk(ServesDaemon, b.DaemonPaths(e))
	}
	for _, row := range sensitiveTable {
		l.addRisk(row.risk, pathsIn(e, row.places))
		for _, name := range row.names {
			l.addRisk(row.risk, l.Named(name))
		}
	}
	for _, dir := range append(e.SearchPath(), pathsIn(e, []Place{"${ZDOTDIR}"})...) {
		l.code = append(l.code, fspath.Resolve(dir))
	}
	return l
}

func (l *HomeLayout) addRisk(risk Risk, paths []string) {
	for _, path := range paths {
		for _, spelling := range slices.Compact([]string{path, fspath.Resolve(path)}) {
			l.risky = append(l.risky, riskyPath{lower: strings.ToLower(spelling), risk: risk})
		}
	}
}

// Named lists the state directories that an application of this name may have.
func (l HomeLayout) Named(name string) []string {
	dirs := []string{filepath.Join(l.Home, "."+name)}
	for _, dir := range l.Shared {
		dirs = append(dirs, filepath.Join(dir, name))
	}
	return dirs
}

// IsShared reports whether dir is one of Shared, or on the way to one.
func (l HomeLayout) IsShared(dir string) bool {
	return slices.ContainsFunc(l.Shared, func(shared string) bool { return fspath.Within(dir, shared) })
}

// ProposableStateDir returns the one application's directory that holds path, or
// "" if there is none or it is not [HomeLayout.Proposable].
// isDir says that path itself is, or was to be, a directory.
func (l HomeLayout) ProposableStateDir(path string, isDir bool) string {
	for dir := range fspath.Upward(path) {
		parent := filepath.Dir(dir)
		isDotDir := parent == l.Home && strings.HasPrefix(filepath.Base(dir), ".")
		if !isDotDir && !slices.Contains(l.Shared, parent) {
			continue
		}
		if isFile := dir == path && !isDir; isFile || !l.Proposable(dir) {
			return ""
		}
		return dir
	}
	return ""
}

// RiskOf returns the risk of a path that is a sensitive place or lies in one, or "".
func (l HomeLayout) RiskOf(path string) Risk {
	lower := strings.ToLower(path)
	for _, r := range l.risky {
		if fspath.Within(r.lower, lower) {
			return r.risk
		}
	}
	if slices.Contains(l.code, path) || slices.Contains(l.code, filepath.Dir(path)) && filepath.Dir(path) != l.Home {
		return DecidesWhatRuns
	}
	return ""
}

// Proposable reports whether dir is fit to be proposed as a provider's state:
// it neither lies in a sensitive place nor holds one, and a config can name it.
func (l HomeLayout) Proposable(dir string) bool {
	lower := strings.ToLower(dir)
	holdsRisk := slices.ContainsFunc(l.risky, func(r riskyPath) bool {
		// A provider's own state may hold the link to its daemon.
		return r.risk != ServesDaemon && fspath.Within(lower, r.lower)
	})
	holdsCode := slices.ContainsFunc(l.code, func(code string) bool { return fspath.Within(dir, code) })
	tooBroad := l.IsShared(dir) || fspath.Within(dir, l.Home)
	return utf8.ValidString(dir) && !tooBroad && !holdsRisk && !holdsCode && l.RiskOf(dir) == ""
}
