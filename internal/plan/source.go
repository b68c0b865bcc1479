package plan

import (
	"errors"
	"fmt"

	"github.com/contain/contain/core"
)

// A Source is what the config file has added to a run's settings.
type Source struct {
	Path string

	// These paths may start with ~/, and those to protect may be relative to the root.
	Write   []ConfigPath
	Protect []ConfigPath
	Sockets []ConfigPath

	// Keys gives the key of each value that the config put among the other settings.
	Keys map[Value]string

	// ProviderPaths are the write_paths of every provider, chosen or not.
	ProviderPaths []string
}

// A ConfigPath is a path in the config, and where it stands.
type ConfigPath struct {
	Path   string
	Key    string
	Reason string
}

// A Value is one item of a list setting.
type Value struct {
	List List
	Item string
}

// List names a list in [Settings].
type List int

// The lists that the config can add to.
const (
	ProviderWrite List = iota
	ProviderCreate
	Presets
	Gaps
)

func (s Source) keyOf(list List, item string) string { return s.Keys[Value{List: list, Item: item}] }

// blame names in err the key whose value caused it. An empty key means that the
// value did not come from the config.
func (s Source) blame(key string, err error) error {
	if key == "" || err == nil {
		return err
	}
	if errors.Is(err, core.ErrGrantNotAbsolute) {
		err = fmt.Errorf("%w, or start it with ~/ (variables are not expanded)", err)
	}
	return fmt.Errorf("config %q: %q: %w", s.Path, key, err)
}
