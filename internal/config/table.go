package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/safetoml"
	"github.com/contain/contain/internal/term"
)

// maxWarnings is how many ignored keys are named. The others are counted.
const maxWarnings = 8

// A report collects what is wrong with one file.
type report struct {
	path     string
	err      error // the first bad value, for which the file is refused
	warnings []string
	unnamed  int
}

func (r *report) lines() []string {
	lines := r.warnings
	if r.unnamed > 0 {
		lines = append(lines, fmt.Sprintf("config %q: and %s", r.path, term.Count(r.unnamed, "more ignored key")))
	}
	return lines
}

// A table hands out each of its keys once; those left over are unknown.
type table struct {
	name   string // with a dot after it, unless it is the top
	values map[string]any
	report *report
}

func (t table) fullName(key string) string {
	return term.Cut(t.name + safetoml.Key(key))
}

func (t table) warn(key, problem string) {
	if len(t.report.warnings) == maxWarnings {
		t.report.unnamed++
		return
	}
	t.report.warnings = append(t.report.warnings, fmt.Sprintf("config %q: %q %s", t.report.path, t.fullName(key), problem))
}

func (t table) warnOfRest() {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		t.warn(key, "is an unknown key and is ignored; check its spelling and its table")
	}
}

// mistake reports a bad value. Ignoring one could drop a restriction or a checkpoint.
func (t table) mistake(key, want string) {
	if t.report.err == nil {
		t.report.err = fmt.Errorf("%q must be %s", t.fullName(key), want)
	}
}

func take[T any](t table, key, want string) (T, bool) {
	raw, present := t.values[key]
	delete(t.values, key)
	value, ok := raw.(T)
	if present && !ok {
		t.mistake(key, want)
	}
	return value, ok
}

// sub returns the table beneath a key.
func (t table) sub(key, want string) table {
	values, _ := take[map[string]any](t, key, want)
	return table{name: t.fullName(key) + ".", values: values, report: t.report}
}

// list returns nil only for a key that is absent or mistaken.
func (t table) list(key string) []string {
	const want = `a list of strings, such as ["a", "b"]`
	items, ok := take[[]any](t, key, want)
	if !ok {
		return nil
	}
	values := []string{}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			t.mistake(key, want)
			return nil
		}
		values = append(values, text)
	}
	return values
}

// names returns a list of contain's own words, which match in any case.
func (t table) names(key string) []string {
	names := t.list(key)
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return names
}

// entries returns a list of paths.
func (t table) entries(key, reason string) (entries []Entry) {
	fullKey := t.fullName(key)
	for _, path := range t.list(key) {
		entries = append(entries, Entry{Path: path, Key: fullKey, Reason: reason})
	}
	return entries
}

// flag returns nil for a key that is absent or mistaken.
func (t table) flag(key string) *bool { return word(t, key, "true or false", ParseSwitch) }

// mode returns "" for a key that is absent or mistaken.
func (t table) mode(key string) core.Mode { return word(t, key, `true, false or "auto"`, ParseMode) }

// word reads a value as its flag would, whether it is written as a string or not.
func word[T any](t table, key, want string, parse func(string) (T, error)) (value T) {
	raw, present := take[any](t, key, want)
	if !present {
		return value
	}
	value, err := parse(fmt.Sprint(raw))
	if err != nil {
		t.mistake(key, want)
	}
	return value
}

// oneOf returns the choice that the value spells, in any case, or "" for a key
// that is absent or mistaken.
func oneOf[T ~string](t table, key string, choices ...T) T {
	want := fmt.Sprintf("one of %q", choices)
	value, ok := take[string](t, key, want)
	value = strings.ToLower(value)
	if ok && !slices.Contains(choices, T(value)) {
		t.mistake(key, want)
		return ""
	}
	return T(value)
}
