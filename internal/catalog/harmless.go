package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A harmlessWrite is one that a tool tries in passing, and works without. The
// toolchain suite has seen each one refused in a job that passed.
type harmlessWrite struct {
	in       Place
	patterns []string // relative to in; what lies beneath a match counts too
	programs []string // if set, only these programs' attempts are harmless

	// parents also counts a mkdir of in, or of a directory above it. It needs programs.
	parents bool
}

var goPrograms = []string{"go", "asm", "cgo", "compile", "cover", "gofmt", "gopls", "link", "vet"}

var harmlessWrites = []harmlessWrite{
	// Telemetry and statistics.
	{in: userConfig + "/go", patterns: []string{"telemetry"}},
	{in: userConfig + "/go", programs: goPrograms, parents: true},
	{in: "/tmp", patterns: []string{"hsperfdata_*"}},
	{in: dotnetHome + "/.dotnet", patterns: []string{"TelemetryStorageService", "*.dotnetUserLevelCache", "sdk-advertising"}},
	{in: cargoHome, patterns: []string{".global-cache*"}}, // when each crate was last used

	// A process's own settings. CUDA does fail if it cannot name a thread, hence the list.
	{in: "/proc", patterns: []string{"*/coredump_filter", "*/oom_score_adj"}},
	{in: "/proc", patterns: []string{"*/task/*/comm"}, programs: []string{"bundle", "dotnet", "ruby"}},

	// Tests of whether a place is writable, before the tool turns to another.
	{in: "${conda.root}", patterns: []string{"pkgs", "conda-meta/history"}, programs: []string{"conda"}},
	{in: "${DOTNET_ROOT}", patterns: []string{"metadata"}, programs: []string{"dotnet"}},
	{in: "~", patterns: []string{".mamba"}, programs: []string{"mamba", "micromamba"}},

	// Empty directories that composer makes at each start.
	{in: xdgConfig + "/composer", patterns: []string{".htaccess"}, programs: []string{"composer"}, parents: true},
	{in: xdgData + "/composer", patterns: []string{".htaccess"}, programs: []string{"composer"}, parents: true},
}

// IsHarmless reports whether r is a known probe, which --explain folds into one line.
func IsHarmless(e environ.Env, r core.Refusal) bool {
	// Python compiles a library again if it cannot save the result beside it.
	isBytecode := strings.Contains(r.Path+"/", "/__pycache__/") && (r.Op == core.OpCreate || r.Op == core.OpMkdir)
	return isBytecode || slices.ContainsFunc(harmlessWrites, func(row harmlessWrite) bool { return row.matches(e, r) })
}

func (row harmlessWrite) matches(e environ.Env, r core.Refusal) bool {
	if row.programs != nil && !slices.Contains(row.programs, r.Process) {
		return false
	}
	dir := fspath.Resolve(row.in.In(e))
	if dir == "" {
		return false
	}
	if row.parents && r.Op == core.OpMkdir && fspath.Within(r.Path, dir) {
		return true
	}
	relative, isBeneath := strings.CutPrefix(r.Path, dir+"/")
	if !isBeneath {
		return false
	}
	for path := range fspath.Upward(relative) {
		for _, pattern := range row.patterns {
			if matches, _ := filepath.Match(pattern, path); matches {
				return true
			}
		}
	}
	return false
}
