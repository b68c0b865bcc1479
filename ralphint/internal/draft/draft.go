// Package draft checks a whole policy, paths that do not exist yet included,
// before anything is created.
package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
)

// A Draft is a valid policy and the paths to create before it is used.
type Draft struct {
	Policy      core.Policy  // the root and the grants that exist
	Missing     []core.Grant // grants to create
	Directories []string     // directories to create without a grant
	Notices     []string
}

// A Request lists what a policy should hold.
type Request struct {
	Root        string
	Home        string       // the command's home, which may not be this process's
	Grants      []core.Grant // one with a Kind is created if it is missing
	Directories []string
	Elsewhere   func() []string // what other runs may write; optional, and called only for a symlink
}

// New checks r and changes nothing.
func New(r Request) (Draft, error) {
	if len(r.Grants) > core.MaxGrants {
		_, err := core.NewPolicy(r.Root, r.Grants...)
		return Draft{}, err
	}
	var d Draft
	var existing []core.Grant
	var routes []Route
	root, home := Follow(r.Root).Path, Follow(r.Home).Path
	for _, g := range r.Grants {
		route := Follow(g.Path)
		if filepath.IsAbs(route.Path) && Within(route.Path, home) {
			return Draft{}, fmt.Errorf("%w: %q would open the home directory; grant a directory beneath it", core.ErrGrantTooBroad, route.Path)
		}
		routes = append(routes, route)
		if g.Kind == "" || !IsMissing(route.Path) {
			existing = append(existing, g)
		} else if g.Path = route.Path; !slices.ContainsFunc(d.Missing, func(m core.Grant) bool { return m.Path == g.Path }) {
			d.Missing = append(d.Missing, g)
		}
	}
	var err error
	if d.Policy, err = core.NewPolicy(r.Root, existing...); err != nil {
		return Draft{}, err
	}
	if Within(root, home) {
		return Draft{}, fmt.Errorf("%w: %q would open the home directory; use one project's directory", core.ErrRootTooBroad, root)
	}
	links := linkCheck{root: root, home: home, grants: routes, elsewhere: r.Elsewhere}
	for i, route := range routes {
		switch link, place := links.planted(route); {
		case link == "":
		case r.Grants[i].Origin == core.OriginFlag:
			d.Notices = append(d.Notices, fmt.Sprintf("granting %q through %q, a symlink that a command can repoint; name the real path instead", route.Path, link))
		default:
			return Draft{}, linkError(link, place, route.Path)
		}
	}
	for _, dir := range r.Directories {
		if !filepath.IsAbs(dir) {
			return Draft{}, fmt.Errorf("%w: %q; give its full path", core.ErrGrantNotAbsolute, dir)
		}
		route := Follow(dir)
		if link, place := links.planted(route); link != "" && IsMissing(route.Path) {
			return Draft{}, linkError(link, place, route.Path)
		}
		d.Directories = append(d.Directories, route.Path)
	}
	return d, nil
}

// IsMissing reports whether path is absolute and leads to nothing.
func IsMissing(path string) bool {
	_, err := os.Stat(path)
	return filepath.IsAbs(path) && errors.Is(err, fs.ErrNotExist)
}

// Covers reports whether the resolved path will be writable.
func (d Draft) Covers(path string) bool {
	return d.Policy.Covers(path) || slices.ContainsFunc(d.Missing, func(g core.Grant) bool { return Within(g.Path, path) })
}
