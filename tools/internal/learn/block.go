package learn

import (
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/contain/contain/internal/fspath"
)

// block lists the binding's own paths too, because a pasted block replaces them.
// For the same reason it leaves out an empty write_paths.
func (s *session) block(n needs) (string, error) {
	spell := func(paths ...string) []string {
		short := []string{}
		for _, path := range paths {
			short = append(short, fspath.Shorten(s.layout.Home, path))
		}
		slices.Sort(short)
		return slices.Compact(short)
	}
	body, err := toml.Marshal(struct {
		Write  []string `toml:"write_paths,omitempty"`
		Create []string `toml:"create_paths,omitempty"`
	}{spell(append(n.write, s.base.write...)...), spell(append(n.create, s.base.create...)...)})
	return fmt.Sprintf("[%s]\n%s", toml.Key{"providers", s.Options.Binding.Name}, body), err
}
