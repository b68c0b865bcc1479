package plan

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A linkCheck finds the symlinks by which an earlier run could widen this one.
type linkCheck struct {
	*planner
	requests  []request
	elsewhere func() []string
	writable  []string // found at the first symlink, since most runs have none
}

func (c *linkCheck) checkGrant(r request) error {
	link, place := c.planted(r.route)
	if link == "" {
		return nil
	}
	if r.named {
		c.notice("granting %q through %q, a symlink that a command can repoint; name the real path instead", r.route.Path, link)
		return nil
	}
	return linkError(link, place, r.route.Path)
}

func (c *linkCheck) checkDirectory(r request) error {
	if !filepath.IsAbs(r.Path) {
		return fmt.Errorf("%w: %q; give its full path", core.ErrGrantNotAbsolute, r.Path)
	}
	if link, place := c.planted(r.route); link != "" && fspath.IsMissing(r.route.Path) {
		return linkError(link, place, r.route.Path)
	}
	return nil
}

// planted returns a symlink of the route that lies in a writable place and
// leads out of it, and that place in words.
func (c *linkCheck) planted(route fspath.Route) (link, place string) {
	if len(route.Links) == 0 {
		return "", ""
	}
	if link := route.LinkIn(c.Root); link != "" && !fspath.Within(c.Root, route.Path) {
		return link, "the checkout"
	}
	if c.writable == nil {
		c.writable = c.elsewhere()
		for _, r := range c.requests {
			c.writable = append(c.writable, r.route.Path)
		}
	}
	for _, dir := range c.writable {
		// No run is ever granted a directory that holds home.
		if fspath.Within(dir, route.Path) || fspath.Within(dir, c.home) {
			continue
		}
		if link := route.LinkIn(dir); link != "" {
			return link, strconv.Quote(dir)
		}
	}
	return "", ""
}

// grantedElsewhere lists what a run of any provider may write, here or with its
// variables unset, and what an earlier run of the dev profile could.
func (p *planner) grantedElsewhere() (dirs []string) {
	for _, b := range catalog.Bindings {
		moved, _ := b.Paths(p.Env)
		usual, _ := b.Paths(environ.Env{Home: p.Env.Home})
		for _, path := range append(moved, usual...) {
			dirs = append(dirs, fspath.Resolve(path))
		}
	}
	for _, path := range p.source.ProviderPaths {
		dirs = append(dirs, fspath.Resolve(p.Env.Expand(path)))
	}
	if !hasUsedDev(p.Env) {
		return dirs
	}
	return append(dirs, catalog.StorePaths(p.Env)...)
}

func linkError(link, place, target string) error {
	return fmt.Errorf("%w: %q is a symlink in %s, where a command could have planted it; remove it, or if %q is meant, name that path",
		core.ErrGrantUnresolvable, link, place, target)
}
