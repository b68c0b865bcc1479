package catalog

import (
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A harmlessWrite is one that a tool tries in passing, and works without.
type harmlessWrite struct {
	at      Place  // its last name may be a pattern; what lies beneath it counts too
	program string // if set, only this program's attempts are harmless
}

var harmlessWrites = []harmlessWrite{
	{at: userConfig + "/go/telemetry"},
	{at: "/tmp/hsperfdata_*"},
}

// IsHarmless reports whether r is a known probe, which --explain folds into one line.
func IsHarmless(e environ.Env, r core.Refusal) bool {
	for _, row := range harmlessWrites {
		if row.program != "" && row.program != r.Process {
			continue
		}
		place := row.at.In(e)
		dir, pattern := fspath.Resolve(filepath.Dir(place)), filepath.Base(place)
		for path := range fspath.Upward(r.Path) {
			if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches && filepath.Dir(path) == dir {
				return true
			}
		}
	}
	return false
}
