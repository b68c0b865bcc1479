package catalog

import (
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// neverInPresets are the credentials and settings that may lie in a store or a
// cache. They count only if they exist.
var neverInPresets = []Place{
	userConfig + "/contain",
}

// OffLimits returns the resolved paths that no preset may open: the directories
// on PATH, contain's own state, and neverInPresets. A store that holds one of
// them is granted entry by entry instead.
func OffLimits(e environ.Env) []string {
	paths := []string{fspath.Resolve(OwnState.In(e))}
	for _, dir := range e.SearchPath() {
		paths = append(paths, fspath.Resolve(dir))
	}
	for _, path := range pathsIn(e, neverInPresets) {
		if !fspath.IsMissing(path) {
			paths = append(paths, fspath.Resolve(path))
		}
	}
	return paths
}
