package ralphint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// A Binding says what one provider needs in order to run contained. Paths may
// start with ~/, and a missing one is created as a private directory, unless it
// looks like a file or a pattern, which is refused.
type Binding struct {
	// Name selects built-in knowledge (agy, claude, codex, copilot, gemini or
	// opencode) and names the provider in events.
	Name string

	// SupportsContainment set to false refuses the provider wherever
	// containment is requested. Unset means that it is capable.
	SupportsContainment *bool

	// WritePaths are granted. Nil means the built-in paths of Name; any other
	// value, even an empty one, replaces them.
	WritePaths []string

	// CreatePaths are directories that must exist but need no grant.
	CreatePaths []string
}

type builtin struct {
	name     string
	evidence string
	paths    func(e environ) (write, create []string)
	traps    func(e environ, root string, args []string) []string
}

var builtins = []builtin{
	{"agy", "not tried", func(e environ) (_, _ []string) {
		return []string{e.expand("~/.gemini/antigravity-cli")}, nil
	}, nil},
	{"claude", "measured with 2.1.358", func(e environ) (_, _ []string) {
		return []string{claudeHome(e)}, nil
	}, claudeTraps},
	{"codex", "measured with 0.177.3", func(e environ) (_, _ []string) {
		return []string{codexHome(e)}, nil
	}, codexTraps},
	{"copilot", "measured with 1.0.102", func(e environ) (_, _ []string) {
		return []string{e.path("COPILOT_HOME", "~/.copilot"), e.cacheDir() + "/copilot"}, nil
	}, copilotTraps},
	{"gemini", "measured with 0.72.0", func(e environ) (_, _ []string) {
		return []string{geminiHome(e)}, nil
	}, geminiTraps},
	{"opencode", "measured with 1.19.5", func(e environ) (_, _ []string) {
		return []string{e.path("XDG_DATA_HOME", "~/.local/share") + "/opencode"}, []string{
			e.path("XDG_STATE_HOME", "~/.local/state") + "/opencode",
			e.path("XDG_CONFIG_HOME", "~/.config") + "/opencode",
			e.path("XDG_CACHE_HOME", "~/.cache") + "/opencode/bin",
		}
	}, nil},
}

func claudeHome(e environ) string { return e.path("CLAUDE_CONFIG_DIR", "~/.claude") }
func codexHome(e environ) string  { return e.path("CODEX_HOME", "~/.codex") }
func geminiHome(e environ) string { return e.path("GEMINI_CLI_HOME", "~") + "/.gemini" }

func builtinFor(name string) builtin {
	if i := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name }); i >= 0 {
		return builtins[i]
	}
	return builtin{}
}

// needs returns the binding's grants, and the directories that must only exist.
func (b Binding) needs(e environ) (grants []core.Grant, dirs []string) {
	write, reason := b.WritePaths, "declared for "+cmp.Or(b.Name, "the provider")
	if known := builtinFor(b.Name); write == nil && known.paths != nil {
		write, dirs = known.paths(e)
		reason = b.Name + "'s own state (" + known.evidence + ")"
	}
	for _, path := range write {
		grants = append(grants, core.Grant{Path: e.expand(path), Kind: core.KindDirectory, Origin: core.OriginBinding, Reason: reason})
	}
	for _, path := range b.CreatePaths {
		dirs = append(dirs, e.expand(path))
	}
	return grants, dirs
}

// statePaths lists what any built-in binding grants, here or with its variables unset.
func statePaths(e environ) (paths []string) {
	for _, b := range builtins {
		moved, _ := b.paths(e)
		usual, _ := b.paths(environ{home: e.home})
		paths = slices.Concat(paths, moved, usual)
	}
	return paths
}

var fileExtensions = []string{".cfg", ".conf", ".db", ".ini", ".json", ".jsonl", ".log", ".sqlite", ".toml", ".txt", ".xml", ".yaml", ".yml"}

// checkMissing refuses a declared path that would be created as a directory,
// but was plainly meant as a file or a pattern.
func (b Binding) checkMissing(e environ) error {
	for _, path := range b.WritePaths {
		path = e.expand(path)
		for part := path; part != filepath.Dir(part) && draft.IsMissing(part); part = filepath.Dir(part) {
			name := filepath.Base(part)
			if strings.ContainsAny(name, "*?[") {
				return fmt.Errorf("%w: %q does not exist, and patterns are not expanded; name the directory, which covers everything in it",
					core.ErrGrantUnresolvable, path)
			}
			if ext := filepath.Ext(name); part == path && ext != name && slices.Contains(fileExtensions, strings.ToLower(ext)) {
				return fmt.Errorf("%w: %q looks like a file, but does not exist and would be created as a directory; create it first, or drop it",
					core.ErrGrantUnresolvable, path)
			}
		}
	}
	return nil
}
