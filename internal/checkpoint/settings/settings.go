// Package settings compares and reverts chosen keys of a JSON or TOML file, and
// leaves all its other text as it is.
//
// A pattern is a dotted key, in which * stands for any one part.
package settings

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/contain/contain/internal/jsonc"
	"github.com/contain/contain/internal/safetoml"
)

type table = map[string]any

// A File is a settings file that has been understood.
type File struct {
	text   []byte
	isTOML bool
	tree   table
}

// IsKnown reports whether [Parse] knows the format of a file with this name.
func IsKnown(name string) bool {
	return slices.Contains([]string{".json", ".jsonc", ".toml"}, path.Ext(name))
}

// Parse reads a file. One with no text has no settings.
func Parse(name string, text []byte) (f File, err error) {
	f = File{text: text, isTOML: path.Ext(name) == ".toml"}
	switch {
	case len(text) == 0:
	case f.isTOML:
		f.tree, err = safetoml.Decode(strings.TrimPrefix(string(text), bom))
	default:
		f.tree, err = jsonc.Decode(text)
	}
	return f, err
}

const bom = "\ufeff"

// Changed returns the keys, of those that patterns name, whose values differ.
func Changed(before, after File, patterns []string) (keys []string) {
	for _, key := range changed(before.tree, after.tree, patterns) {
		keys = append(keys, strings.Join(key, "."))
	}
	return keys
}

func changed(before, after table, patterns []string) (keys [][]string) {
	var walk func(key, pattern []string)
	walk = func(key, pattern []string) {
		a, b := lookUp(before, key), lookUp(after, key)
		if len(pattern) == 0 {
			if !same(a, b) {
				keys = append(keys, key)
			}
			return
		}
		for _, name := range namesIn(a, b) {
			if pattern[0] == "*" || pattern[0] == name {
				walk(append(slices.Clip(key), name), pattern[1:])
			}
		}
	}
	for _, pattern := range patterns {
		walk(nil, strings.Split(pattern, "."))
	}
	return keys
}

func lookUp(value any, key []string) any {
	for _, name := range key {
		inner, _ := value.(table)
		value = inner[name]
	}
	return value
}

func namesIn(values ...any) (names []string) {
	for _, value := range values {
		inner, _ := value.(table)
		names = slices.AppendSeq(names, maps.Keys(inner))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// same takes an empty table or list for nothing. Providers write those as they go.
func same(a, b any) bool { return (isEmpty(a) && isEmpty(b)) || reflect.DeepEqual(a, b) }

// sameLeaves is same at any depth.
func sameLeaves(a, b any) bool {
	names := namesIn(a, b)
	return same(a, b) || (len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return !sameLeaves(lookUp(a, []string{name}), lookUp(b, []string{name}))
	}))
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	inner, isTable := value.(table)
	return value == nil || (isList && len(list) == 0) || (isTable && len(inner) == 0)
}

// A Reversal is a file with a run's changes to some keys taken back.
type Reversal struct {
	Text []byte
	// Keys went back. Left have changed again since.
	Keys, Left []string
}

// ErrTangled means that the keys cannot be changed without touching the text of others.
var ErrTangled = errors.New("its keys cannot be changed one by one")

// Revert returns now without the changes between before and after, to the keys that
// patterns name. With force, it also takes back those that have changed again.
func Revert(before, after, now File, patterns []string, force bool) (r Reversal, err error) {
	var edits [][]string
	var decide func(key []string)
	decide = func(key []string) {
		was, became, is := lookUp(before.tree, key), lookUp(after.tree, key), lookUp(now.tree, key)
		_, wasTable := was.(table)
		_, isTable := is.(table)
		switch {
		case same(was, became) || same(was, is):
		case isTable && (wasTable || (was == nil && !same(became, is))):
			for _, name := range namesIn(was, became) {
				decide(append(slices.Clip(key), name))
			}
		case same(became, is) || force:
			edits, r.Keys = append(edits, key), append(r.Keys, strings.Join(key, "."))
		default:
			r.Left = append(r.Left, strings.Join(key, "."))
		}
	}
	for _, key := range changed(before.tree, after.tree, patterns) {
		decide(key)
	}
	for _, key := range edits {
		now, err = now.withValueOf(before, key)
		if err != nil {
			return Reversal{}, ErrTangled
		}
	}
	r.Text = now.text
	return r, nil
}

// withValueOf returns f with the value that another file has for a key, or without
// the key if that has none. It checks that nothing else has changed.
func (f File) withValueOf(other File, key []string) (File, error) {
	edit, name := editJSON, ".json"
	if f.isTOML {
		edit, name = editTOML, ".toml"
	}
	body, hasBOM := strings.CutPrefix(string(f.text), bom)
	text, err := edit(body, f, other, key)
	if err != nil {
		return f, err
	}
	if hasBOM {
		text = bom + text
	}
	edited, err := Parse(name, []byte(text))
	if err == nil && !sameLeaves(edited.tree, with(f.tree, key, lookUp(other.tree, key))) {
		err = ErrTangled
	}
	return edited, err
}

// with returns a copy of a tree that has a value for a key.
func with(tree any, key []string, value any) any {
	if len(key) == 0 {
		return value
	}
	old, _ := tree.(table)
	copied := table{}
	maps.Copy(copied, old)
	copied[key[0]] = with(old[key[0]], key[1:], value)
	return copied
}
