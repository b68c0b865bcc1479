package draft

import (
	"fmt"
	"strconv"

	"github.com/contain/contain/core"
)

// A linkCheck finds the symlinks by which an earlier run could widen this one.
type linkCheck struct {
	root, home string
	grants     []Route
	elsewhere  func() []string
}

// planted returns a symlink of the route that lies in a writable place and
// leads out of it, and that place in words.
func (c linkCheck) planted(route Route) (link, place string) {
	if len(route.Links) == 0 {
		return "", ""
	}
	if link := route.LinkIn(c.root); link != "" && !Within(c.root, route.Path) {
		return link, "the checkout"
	}
	var dirs []string
	for _, g := range c.grants {
		dirs = append(dirs, g.Path)
	}
	if c.elsewhere != nil {
		for _, dir := range c.elsewhere() {
			dirs = append(dirs, Follow(dir).Path)
		}
	}
	for _, dir := range dirs {
		// No run is ever granted a directory that holds home.
		if link := route.LinkIn(dir); link != "" && !Within(dir, route.Path) && !Within(dir, c.home) {
			return link, strconv.Quote(dir)
		}
	}
	return "", ""
}

func linkError(link, place, target string) error {
	return fmt.Errorf("%w: %q is a symlink in %s, where a command could have planted it; remove it, or if %q is meant, name that path",
		core.ErrGrantUnresolvable, link, place, target)
}
