// Package fspath resolves, compares, reads and removes paths on behalf of the
// unconfined side, which has to expect that a contained command has planted
// symlinks, FIFOs or unreadable directories wherever it can write.
package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxPathBytes = 4096 // PATH_MAX on Linux
	maxSymlinks  = 40   // as in Linux's path walk
	separator    = string(filepath.Separator)
)

// A Route is where an absolute path leads, and the symlinks on the way.
type Route struct {
	Path  string
	Links []string
}

// Follow resolves an absolute path whose tail need not exist. A dangling link
// leads to where a write through it would land. Follow leaves errors, such as
// a symlink loop, to whoever uses the result.
func Follow(path string) Route {
	if !filepath.IsAbs(path) || len(path) > maxPathBytes {
		return Route{Path: path}
	}
	var r Route
	r.Path = r.follow(path)
	return r
}

// Resolve is [Follow] for a caller that needs only the result.
func Resolve(path string) string { return Follow(path).Path }

func (r *Route) follow(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, separator))
	if name == "" {
		return filepath.Clean(path)
	}
	return r.step(r.follow(dir), name)
}

// step resolves one name in a resolved directory.
func (r *Route) step(dir, name string) string {
	path := filepath.Join(dir, name)
	target, err := os.Readlink(path)
	if err != nil || len(r.Links) == maxSymlinks {
		return path
	}
	r.Links = append(r.Links, path)
	return r.follow(Join(dir, target))
}

// A Follower is [Follow] for many paths at one moment. It resolves each
// directory once, and so does not see later changes.
type Follower map[string]Route

// Follow is the package's [Follow].
func (f Follower) Follow(path string) Route {
	dir, name := filepath.Split(strings.TrimRight(path, separator))
	if name == "" || !filepath.IsAbs(path) || len(path) > maxPathBytes {
		return Follow(path)
	}
	if _, known := f[dir]; !known {
		f[dir] = f.Follow(dir)
	}
	r := Route{Links: slices.Clone(f[dir].Links)}
	r.Path = r.step(f[dir].Path, name)
	return r
}

// LinkIn returns the first symlink of the route that lies beneath dir, or "".
func (r Route) LinkIn(dir string) string {
	for _, link := range r.Links {
		if Holds(dir, filepath.Dir(link)) {
			return link
		}
	}
	return ""
}
