package ralphint

import (
	"errors"
	"fmt"

	"github.com/BurntSushi/toml"
	"github.com/contain/contain/core"
)

// A source is one key of the config, and what it added to a run's options.
type source struct {
	key  toml.Key
	part Options
}

// blame adds to err the key of the config that causes the same error by itself.
func (o Options) blame(e environ, err error) error {
	causes := func(part Options) bool {
		part.ContainmentRoot, part.providerPaths = o.ContainmentRoot, o.providerPaths
		_, alone := draftPolicy(e, part)
		return alone != nil && alone.Error() == err.Error()
	}
	if len(o.sources) == 0 || causes(Options{}) {
		return err
	}
	for _, s := range o.sources {
		if !causes(s.part) {
			continue
		}
		if errors.Is(err, core.ErrGrantNotAbsolute) {
			err = fmt.Errorf("%w, or start it with ~/ (variables are not expanded)", err)
		}
		return fmt.Errorf("config %q: %q: %w", o.configPath, s.key, err)
	}
	return err
}
