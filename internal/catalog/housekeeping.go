package catalog

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// litterNames match, at any depth of a program's state, what it deletes as it works.
var litterNames = []string{
	"*.lock", "*.pid", "*.sock", "*.tmp", "*.tmp.*", "*.log", ".#lk*", "*~",
	"cache", "log", "logs",
}

// providerLitter are the further paths, from the top of its state, that a provider
// deletes from by itself.
var providerLitter = map[string][]string{
	"claude": {
		"backups", ".claude.json.backup*", ".config.json.backup*", "debug", "ide", "paste-cache", "plugins/marketplaces",
		"session-env", "sessions", "shell-snapshots", "statsig", "tasks", "telemetry", "todos",
	},
	"codex":    {".tmp", "shell_snapshots", "skills/.system", "tmp"},
	"copilot":  {"ide", "pkg", "session-state/*/inuse.*"},
	"opencode": {"locks", "snapshot", "tool-output"},
}

// expiresOld are the providers that delete their old transcripts. Claude Code does
// so after 30 days by default.
var expiresOld = []string{"claude"}

const transcriptLife = 28 * 24 * time.Hour

// IsHousekeeping reports whether a provider deletes such a file by itself. The path
// is relative to its state, and age is the time since the file was written.
func IsHousekeeping(provider, file string, age time.Duration) bool {
	names := strings.Split(file, "/")
	matches := func(name string) func(pattern string) bool {
		return func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the patterns are well formed
			return matched
		}
	}
	for i, name := range names {
		if slices.ContainsFunc(litterNames, matches(name)) || slices.ContainsFunc(providerLitter[provider], matches(path.Join(names[:i+1]...))) {
			return true
		}
	}
	isTranscript := len(names) > 1 && slices.Contains([]string{"file-history", "plans", "projects"}, names[0]) && !slices.Contains(names, "memory")
	return DatabaseOf(file) != "" || (isTranscript && age > transcriptLife && slices.Contains(expiresOld, provider))
}

// IsInUserCache reports whether a resolved path lies where programs keep what they can fetch again.
func IsInUserCache(e environ.Env, file string) bool {
	return slices.ContainsFunc([]Place{xdgCache, userCache}, func(dir Place) bool { return fspath.Within(fspath.Resolve(dir.In(e)), file) })
}
