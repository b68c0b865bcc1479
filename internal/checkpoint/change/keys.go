package change

import (
	"maps"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/settings"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// maxSettings bounds the size of a settings file that is parsed.
const maxSettings = 32 << 20

// changedKeys returns the settings, of those that patterns name, whose values
// differ. A change also counts if there are no patterns, or if either state
// cannot be understood, since the program that runs it may be less strict.
func changedKeys(r *gitstate.Reader, file File, patterns []string) (keys []string, counts bool) {
	if len(patterns) == 0 {
		return nil, true
	}
	if !settings.IsKnown(file.Path) {
		return changedGitKeys(r, file, patterns)
	}
	before, okBefore := ReadSettings(r, file.Path, file.Before)
	after, okAfter := ReadSettings(r, file.Path, file.After)
	if !okBefore || !okAfter {
		return nil, true
	}
	keys = settings.Changed(before, after, patterns)
	return keys, len(keys) > 0
}

// ReadSettings parses a JSON or TOML file, which may not exist, and reports whether it could.
func ReadSettings(r *gitstate.Reader, path string, e snapshot.Entry) (file settings.File, ok bool) {
	var text []byte
	var err error
	if e.Size > maxSettings {
		return file, false
	}
	if e.Exists() {
		text, err = r.ReadFile(path, e)
	}
	if err == nil {
		file, err = settings.Parse(path, text)
	}
	return file, err == nil
}

func changedGitKeys(r *gitstate.Reader, file File, patterns []string) (keys []string, counts bool) {
	before, okBefore := r.Settings(file.Path, file.Before)
	after, okAfter := r.Settings(file.Path, file.After)
	if !okBefore || !okAfter {
		return nil, true
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, key := range slices.Compact(names) {
		isNamed := slices.ContainsFunc(patterns, func(pattern string) bool { return matchesGitKey(pattern, key) })
		if isNamed && !slices.Equal(commands(key, before[key]), commands(key, after[key])) {
			keys = append(keys, key)
		}
	}
	return keys, len(keys) > 0
}

// matchesGitKey allows for dots in the middle part of a key.
func matchesGitKey(pattern, key string) bool {
	pattern, key = strings.ToLower(pattern), strings.ToLower(key)
	prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
	return pattern == key || (hasWildcard && strings.HasPrefix(key, prefix) && strings.HasSuffix(key[len(prefix):], suffix))
}

// commands returns the values that name something to run.
func commands(key string, values []string) []string {
	needsMark := strings.HasPrefix(key, "alias.") || strings.HasPrefix(key, "submodule.")
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return needsMark && !strings.HasPrefix(value, "!") })
}
