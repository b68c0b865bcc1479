package draft

import (
	"os"
	"path/filepath"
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

// Follow resolves an absolute path whose tail need not exist. It leaves errors,
// such as a symlink loop, to whoever uses the result.
func Follow(path string) Route {
	if !filepath.IsAbs(path) || len(path) > maxPathBytes {
		return Route{Path: path}
	}
	var r Route
	r.Path = r.follow(path)
	return r
}

func (r *Route) follow(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, separator))
	if name == "" {
		return filepath.Clean(path)
	}
	dir = r.follow(dir)
	path = filepath.Join(dir, name)
	target, err := os.Readlink(path)
	if err != nil || len(r.Links) == maxSymlinks {
		return path
	}
	r.Links = append(r.Links, path)
	return r.follow(Join(dir, target))
}

// LinkIn returns the first symlink of the route that lies beneath root, or "".
// Directories are compared by identity, for file systems that ignore case.
func (r Route) LinkIn(root string) string {
	for _, link := range r.Links {
		rootInfo, _ := os.Stat(root)
		for dir := filepath.Dir(link); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && os.SameFile(info, rootInfo) {
				return link
			}
		}
	}
	return ""
}

// Join reads path relative to dir. Unlike filepath.Join it keeps "link/..",
// which only the file system can resolve.
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, separator) + separator + path
}

// Within reports whether the clean path is dir or lies beneath it.
func Within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}
