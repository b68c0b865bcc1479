package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/contain/contain/core"
)

// A Source is what a run's [Options] remember of their config file.
type Source struct {
	Path string
	Root string // the checkout that the options were selected for, even if containment is off there

	// The file's paths are kept apart from the caller's, because they serve many
	// runs: they may start with ~/, be missing today, or be relative to the root.
	Write, Protect, Hide, Sockets, NoSave []Entry

	// Keys gives the key of each preset, gap and provider's path that the file added.
	Keys map[string]string

	// ProviderPaths are the write_paths of every provider, chosen or not.
	ProviderPaths []string
}

// An Entry is a path in the config, and where it stands.
type Entry struct{ Path, Key, Reason string }

// SourceOf returns the zero Source for options that were filled in by hand.
func SourceOf(o Options) Source { return o.source }

func (s Source) merge(over Source) Source {
	keys := map[string]string{}
	maps.Copy(keys, s.Keys)
	maps.Copy(keys, over.Keys)
	return Source{
		Path: cmp.Or(over.Path, s.Path), Root: cmp.Or(over.Root, s.Root), Keys: keys,
		Write:         slices.Concat(s.Write, over.Write),
		Protect:       slices.Concat(s.Protect, over.Protect),
		Hide:          slices.Concat(s.Hide, over.Hide),
		NoSave:        slices.Concat(s.NoSave, over.NoSave),
		Sockets:       slices.Concat(s.Sockets, over.Sockets),
		ProviderPaths: slices.Concat(s.ProviderPaths, over.ProviderPaths),
	}
}

// Blame names in err the key whose value caused it. An empty key means that the
// value did not come from the config.
func (s Source) Blame(key string, err error) error {
	if key == "" || err == nil {
		return err
	}
	if errors.Is(err, core.ErrGrantNotAbsolute) {
		err = fmt.Errorf("%w, or start it with ~/ (variables are not expanded)", err)
	}
	return fmt.Errorf("config %q: %q: %w", s.Path, key, err)
}
