package change

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/jsonc"
	"github.com/contain/contain/internal/safetoml"
)

// maxSettings bounds the size of a settings file that is parsed.
const maxSettings = 32 << 20

// changedKeys returns the settings, of those that patterns name, whose values
// differ. A change also counts if there are no patterns, or if either state
// cannot be understood, since the program that runs it may be less strict.
func changedKeys(r *snapshot.Reader, file File, patterns []string) (keys []string, counts bool) {
	if len(patterns) == 0 {
		return nil, true
	}
	before, okBefore := readValues(r, file.Path, file.Before, patterns)
	after, okAfter := readValues(r, file.Path, file.After, patterns)
	if !okBefore || !okAfter {
		return nil, true
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if before[key] != after[key] {
			keys = append(keys, key)
		}
	}
	return keys, len(keys) > 0
}

// readValues returns the settings that patterns name, each value as text.
func readValues(r *snapshot.Reader, file string, e snapshot.Entry, patterns []string) (values map[string]string, ok bool) {
	values = map[string]string{}
	if !e.Exists() || (e.IsFile() && e.Size == 0) {
		return values, true
	}
	if e.Size > maxSettings {
		return nil, false
	}
	data, err := r.ReadFile(file, e)
	if err != nil {
		return nil, false
	}
	var tree map[string]any
	switch path.Ext(file) {
	case ".json", ".jsonc":
		tree, err = jsonc.Decode(data)
	case ".toml":
		tree, err = safetoml.Decode(string(data))
	default:
		return gitValues(data, patterns)
	}
	for _, pattern := range patterns {
		collect(values, nil, tree, strings.Split(pattern, "."))
	}
	return values, err == nil
}

// collect adds the values that the rest of a pattern leads to from value.
func collect(values map[string]string, key []string, value any, pattern []string) {
	if len(pattern) == 0 {
		// Providers write empty tables and lists as they go, and those run nothing.
		text := fmt.Sprintf("%q", value)
		if value != nil && text != "map[]" && text != "[]" {
			values[strings.Join(key, ".")] = text
		}
		return
	}
	table, _ := value.(map[string]any)
	for name, inner := range table {
		if pattern[0] == "*" || pattern[0] == name {
			collect(values, append(slices.Clip(key), name), inner, pattern[1:])
		}
	}
}

func gitValues(data []byte, patterns []string) (values map[string]string, ok bool) {
	settings, err := gitfile.ParseConfig(data)
	values = map[string]string{}
	for _, s := range settings {
		key := []string{s.Section, s.Subsection, s.Name}
		if s.Subsection == "" {
			key = []string{s.Section, s.Name}
		}
		isNamed := slices.ContainsFunc(patterns, func(pattern string) bool {
			return slices.EqualFunc(strings.Split(pattern, "."), key, func(part, name string) bool {
				return part == "*" || strings.EqualFold(part, name)
			})
		})
		needsMark := s.Section == "alias" || s.Section == "submodule"
		if isNamed && (!needsMark || strings.HasPrefix(s.Value, "!")) {
			values[strings.Join(key, ".")] += s.Value + "\x00"
		}
	}
	return values, err == nil
}
