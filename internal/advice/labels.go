package advice

import (
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// labels gives resolved paths a label that holds for all beneath them.
type labels map[string]string

// add keeps the first label of a path.
func (l labels) add(path, label string) {
	path = fspath.Resolve(path)
	if path != "" && l[path] == "" {
		l[path] = label
	}
}

// of returns the label of the innermost labelled path that holds path, or "".
func (l labels) of(path string) string {
	for dir := range fspath.Upward(path) {
		if label := l[dir]; label != "" {
			return label
		}
	}
	return ""
}

// providerStates labels each built-in provider's state with its name.
func providerStates(e environ.Env) labels {
	states := labels{}
	for _, b := range catalog.Bindings {
		write, _ := b.Paths(e)
		for _, path := range write {
			states.add(path, b.Name)
		}
	}
	return states
}

// movablePlaces labels stores and caches with the variable that moves them.
// Setting one is the only fix that is open to a command that already runs.
func movablePlaces(e environ.Env) labels {
	places := labels{}
	for _, place := range catalog.MovablePlaces() {
		places.add(place.In(e), place.Variable())
	}
	return places
}
