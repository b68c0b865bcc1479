package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/safetoml"
)

const switchKey = "contain_provider_writes"

// parse decodes into maps, because decoding into structs would ignore the case
// of keys and fail on a malformed switch.
func parse(path, text string) (File, error) {
	values, err := safetoml.Decode(text)
	if err != nil {
		return File{}, err
	}
	file := File{path: path, providers: map[string]provider{}}
	top := table{values: values, report: &report{path: path}}
	eachNamed(top, "projects", func(name string, t table) {
		file.projects = append(file.projects, readProject(name, t))
	})
	eachNamed(top, "providers", func(name string, t table) {
		file.providers[name] = provider{
			table:   t.name.String(),
			write:   t.list("write_paths"),
			create:  t.list("create_paths"),
			capable: t.flag("supports_containment"),
			presets: t.names("with"),
		}
	})
	global := top.sub("contain", "a table, as in [contain]")
	file.global = readBlock(global, "declared for every project")
	global.warnOfRest()

	// The file may hold another program's settings, so only near misses count here.
	maps.DeleteFunc(values, func(key string, value any) bool {
		return !slices.Contains(ourKeys, strings.ToLower(key)) && !holdsOurTables(value)
	})
	top.warnOfRest()
	file.warnings = top.report.lines()
	return file, top.report.err
}

// ourKeys are worth a warning at the top level, where they have no effect.
var ourKeys = []string{
	"contain", "project", "projects", "provider", "providers", switchKey, "write_paths", "create_paths", "with", "accept_gaps",
	"supports_containment", "namespaces", "protect", "isolate", "end_survivors",
}

// eachNamed reads the tables [group.NAME], in the order of their names.
func eachNamed(top table, group string, read func(name string, t table)) {
	members := top.sub(group, "a table, as in ["+group+".NAME]")
	for _, name := range slices.Sorted(maps.Keys(members.values)) {
		member := members.sub(name, "a table; settings go beneath ["+group+".NAME]")
		read(name, member)
		member.warnOfRest()
	}
}

// holdsOurTables recognises a misspelt [providers.NAME] or [projects.NAME] by its keys.
func holdsOurTables(value any) bool {
	group, _ := value.(map[string]any)
	for _, member := range group {
		keys, _ := member.(map[string]any)
		if keys[switchKey] != nil || keys["supports_containment"] != nil || keys["write_paths"] != nil || keys["accept_gaps"] != nil {
			return true
		}
	}
	return false
}

func readProject(name string, t table) project {
	p := project{name: name, root: readRoot(t), off: isSwitchedOff(t), block: readBlock(t, "declared for project "+name)}
	if worktrees := t.flag("worktrees"); worktrees != nil {
		p.worktrees = *worktrees
	}
	return p
}

// readBlock reads the keys that a project shares with [contain].
func readBlock(t table, reason string) block {
	b := block{
		table:   t.name.String(),
		reason:  reason,
		write:   t.list("write_paths"),
		presets: t.names("with"),
		gaps:    t.names("accept_gaps"),
		protect: t.list("protect"),
		sockets: t.list("sockets"),
		profile: oneOf(t, "profile", plan.Strict, plan.Dev),
		choices: plan.Choices{
			Scratch:      oneOf(t, "scratch", plan.ScratchInside, plan.ScratchOutside),
			Namespaces:   oneOf(t, "namespaces", core.ModeOff, core.ModeAuto, core.ModeRequire),
			EndSurvivors: t.flag("end_survivors"),
			Checkpoint:   readCheckpoint(t),
		},
	}
	var err error
	if b.choices.IsolateSignals, b.choices.IsolateSockets, err = ParseIsolation(t.names("isolate")); err != nil {
		t.mistake("isolate", `a list of "signals" and "sockets", or ["none"]`)
	}
	return b
}

// readCheckpoint takes true and false as well as the modes.
func readCheckpoint(t table) core.Mode {
	const key = "checkpoint"
	if _, isBool := t.values[key].(bool); !isBool {
		return oneOf(t, key, core.ModeOff, core.ModeAuto, core.ModeRequire)
	}
	if *t.flag(key) {
		return core.ModeRequire
	}
	return core.ModeOff
}

func readRoot(t table) string {
	root, ok := take[string](t, "root", "a string")
	if ok && !filepath.IsAbs(root) && !strings.HasPrefix(root, "~/") {
		t.warn("root", "matches no checkout; start it with / or ~/")
	}
	return root
}

// isSwitchedOff is true only for a clear false: a typo must not remove the boundary.
func isSwitchedOff(t table) bool {
	raw, _ := take[any](t, switchKey, "")
	switch value := raw.(type) {
	case nil:
		return false
	case bool:
		return !value
	case string:
		if on, err := strconv.ParseBool(value); err == nil {
			return !on
		}
	}
	t.warn(switchKey, "is neither true nor false, so containment stays on")
	return false
}
