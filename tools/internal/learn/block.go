package learn

import (
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/safetoml"
)

// block lists the binding's own paths too, because a pasted block replaces them.
// For the same reason it leaves out an empty write_paths.
func (s *session) block(n needs) string {
	line := func(key string, paths []string) string {
		var quoted []string
		for _, path := range paths {
			quoted = append(quoted, safetoml.Quote(fspath.Shorten(s.layout.Home, path)))
		}
		if slices.Sort(quoted); len(quoted) == 0 {
			return ""
		}
		return key + " = [" + strings.Join(slices.Compact(quoted), ", ") + "]\n"
	}
	return "[providers." + safetoml.Key(s.Options.Binding.Name) + "]\n" +
		line("write_paths", slices.Concat(n.write, s.base.write)) + line("create_paths", slices.Concat(n.create, s.base.create))
}
