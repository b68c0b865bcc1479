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
}

// New checks r and changes nothing.
func New(r Request) (Draft, error) {
	if len(r.Grants) > core.MaxGrants {
		_, err := core.NewPolicy(r.Root, r.Grants...)
		return Draft{}, err
	}
	var d Draft
	var existing []core.Grant
	root, home := Follow(r.Root).Path, Follow(r.Home).Path
	for _, g := range r.Grants {
		route := Follow(g.Path)
		if filepath.IsAbs(route.Path) && Within(route.Path, home) {
			return Draft{}, fmt.Errorf("%w: %q would open the home directory; grant a directory beneath it", core.ErrGrantTooBroad, route.Path)
		}
		if link := route.LinkIn(root); link != "" && !Within(root, route.Path) {
			if g.Origin != core.OriginFlag {
				return Draft{}, linkError(link, route.Path)
			}
			d.Notices = append(d.Notices, fmt.Sprintf("granting %q through %q, a symlink that the command can repoint; name the real path instead", route.Path, link))
		}
		if g.Kind == "" || !isMissing(route.Path) {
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
	for _, dir := range r.Directories {
		route := Follow(dir)
		switch link := route.LinkIn(root); {
		case !filepath.IsAbs(dir):
			return Draft{}, fmt.Errorf("%w: %q; give its full path", core.ErrGrantNotAbsolute, dir)
		case link != "" && !Within(root, route.Path):
			return Draft{}, linkError(link, route.Path)
		default:
			d.Directories = append(d.Directories, route.Path)
		}
	}
	return d, nil
}

// linkError refuses a path that an earlier run could have redirected.
func linkError(link, target string) error {
	return fmt.Errorf("%w: %q is a symlink in the checkout, where a command could have planted it; if %q is meant, name that path",
		core.ErrGrantUnresolvable, link, target)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return filepath.IsAbs(path) && errors.Is(err, fs.ErrNotExist)
}

// Covers reports whether the resolved path will be writable.
func (d Draft) Covers(path string) bool {
	return d.Policy.Covers(path) || slices.ContainsFunc(d.Missing, func(g core.Grant) bool { return Within(g.Path, path) })
}
