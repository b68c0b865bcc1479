package ralphint

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/contain/contain/core"
)

const switchKey = "contain_provider_writes"

// parse decodes into maps, because decoding into structs would ignore the case
// of keys and fail on a malformed switch.
func (c *Config) parse(text string) error {
	if err := checkNesting(text); err != nil {
		return err
	}
	var file map[string]any
	if _, err := toml.Decode(text, &file); err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return fmt.Errorf("line %d is not valid TOML: %s", syntax.Position.Line, printable(syntax.Message))
		}
		return err
	}
	var err error
	top := table{values: file, config: c, err: &err}
	top.each("projects", func(name string, t table) {
		p := project{
			name:       name,
			root:       t.root(),
			off:        t.switchedOff(),
			writePaths: list[string](t, "write_paths"),
			presets:    list[Preset](t, "with"),
			gaps:       list[core.Gap](t, "accept_gaps"),
		}
		c.projects = append(c.projects, p)
	})
	c.providers = map[string]Binding{}
	top.each("providers", func(name string, t table) {
		b := Binding{WritePaths: list[string](t, "write_paths"), CreatePaths: list[string](t, "create_paths")}
		if capable, ok := take[bool](t, "supports_containment", "true or false"); ok {
			b.SupportsContainment = &capable
		}
		c.providers[name] = b
	})
	// The file may hold another program's settings, so only near misses count here.
	maps.DeleteFunc(file, func(key string, value any) bool {
		ours := []string{"project", "projects", "provider", "providers", switchKey, "write_paths", "create_paths", "with", "accept_gaps", "supports_containment"}
		return !slices.Contains(ours, strings.ToLower(key)) && !holdsOurTables(value)
	})
	top.warnOfRest()
	return err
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

// printable escapes what could steer a terminal, and leaves the library's own escapes alone.
func printable(message string) string {
	var out strings.Builder
	for _, r := range message {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// A table hands out each of its keys once; those left over are unknown.
type table struct {
	name   toml.Key
	values map[string]any
	config *Config
	err    *error // the first mistake in the file
}

func (t table) key(key string) toml.Key { return append(slices.Clip(t.name), key) }

func (t table) warn(key, problem string) {
	t.config.warnings = append(t.config.warnings, fmt.Sprintf("config %q: %q %s", t.config.path, t.key(key), problem))
}

func (t table) fail(key, want string) {
	if *t.err == nil {
		*t.err = fmt.Errorf("%q must be %s", t.key(key), want)
	}
}

func (t table) warnOfRest() {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		t.warn(key, "is an unknown key and is ignored; check its spelling and its table")
	}
}

func take[T any](t table, key, want string) (T, bool) {
	raw, present := t.values[key]
	delete(t.values, key)
	value, ok := raw.(T)
	if present && !ok {
		t.fail(key, want)
	}
	return value, ok
}

func (t table) sub(key, want string) table {
	t.values, _ = take[map[string]any](t, key, want)
	t.name = t.key(key)
	return t
}

func (t table) each(key string, read func(name string, t table)) {
	group := t.sub(key, "a table, as in ["+key+".NAME]")
	for _, name := range slices.Sorted(maps.Keys(group.values)) {
		member := group.sub(name, "a table; settings go beneath ["+key+".NAME]")
		read(name, member)
		member.warnOfRest()
	}
}

// list returns nil only for an absent key.
func list[T ~string](t table, key string) []T {
	const want = `a list of strings, such as ["a", "b"]`
	items, ok := take[[]any](t, key, want)
	if !ok {
		return nil
	}
	values := []T{}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			t.fail(key, want)
		}
		values = append(values, T(text))
	}
	return values
}

func (t table) root() string {
	root, ok := take[string](t, "root", "a string")
	if ok && !filepath.IsAbs(root) && !strings.HasPrefix(root, "~/") {
		t.warn("root", "matches no checkout; start it with / or ~/")
	}
	return root
}

// switchedOff is true only for a clear false: a typo must not remove the boundary.
func (t table) switchedOff() bool {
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
