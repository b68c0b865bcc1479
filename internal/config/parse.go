package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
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
	file := File{path: path, providers: map[string]Options{}}
	top := table{values: values, report: &report{path: path}}
	eachNamed(top, "projects", func(name string, t table) {
		file.projects = append(file.projects, readProject(name, t))
	})
	eachNamed(top, "providers", func(name string, t table) {
		file.providers[name] = readProvider(t)
	})
	global := top.sub("contain", "a table, as in [contain]")
	file.global = readOptions(global, "declared for every project")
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
	p := project{name: name, root: readRoot(t), off: isSwitchedOff(t), options: readOptions(t, "declared for project "+name)}
	if worktrees := t.flag("worktrees"); worktrees != nil {
		p.worktrees = *worktrees
	}
	return p
}

func readProvider(t table) (o Options) {
	o.Binding.SupportsContainment = t.flag("supports_containment")
	o.Binding.CreatePaths = keyed[string](&o, t, "create_paths", t.list)
	o.Binding.WritePaths = keyed[string](&o, t, "write_paths", t.list)
	o.Presets = keyed[catalog.PresetName](&o, t, "with", t.names)
	return o
}

// readOptions reads the keys that a project shares with [contain]. The reason
// goes with each path.
func readOptions(t table, reason string) (o Options) {
	o.source.Write = t.entries("write_paths", reason)
	o.source.Protect = t.entries("protect", reason)
	o.source.Hide = t.entries("hide", reason)
	o.source.Sockets = t.entries("sockets", reason)
	o.Presets = keyed[catalog.PresetName](&o, t, "with", t.names)
	o.AcceptGaps = keyed[core.Gap](&o, t, "accept_gaps", t.names)
	o.Profile = oneOf(t, "profile", ProfileStrict, ProfileDev)
	o.Scratch = oneOf(t, "scratch", ScratchInside, ScratchOutside)
	o.Namespaces = t.mode("namespaces")
	o.Checkpoint = t.mode("checkpoint")
	o.CheckpointBudget = word(t, "checkpoint_budget", `a size, such as "50GB"`, ParseSize)
	o.source.NoSave = t.entries("no_save", reason)
	o.EndSurvivors = t.flag("end_survivors")
	for _, kind := range t.list("isolate") {
		if Isolate(&o, kind) != nil {
			t.mistake("isolate", `a list of "signals" and "sockets", or ["none"]`)
		}
	}
	o.IsolateSignals = cmp.Or(t.mode("isolate_signals"), o.IsolateSignals)
	o.IsolateSockets = cmp.Or(t.mode("isolate_sockets"), o.IsolateSockets)
	return o
}

// keyed reads a list, and records in o the key of each item, for messages.
// It returns nil only for a key that is absent.
func keyed[T ~string](o *Options, t table, key string, read func(key string) []string) []T {
	texts := read(key)
	if texts == nil {
		return nil
	}
	if o.source.Keys == nil {
		o.source.Keys = map[string]string{}
	}
	items, fullKey := []T{}, t.fullName(key)
	for _, text := range texts {
		items, o.source.Keys[text] = append(items, T(text)), fullKey
	}
	return items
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
