package fspath

import (
	"path/filepath"
	"strings"
)

// Join reads path relative to dir. Unlike filepath.Join it keeps "link/..",
// which only the file system can resolve.
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, separator) + separator + path
}

// Expand replaces a leading ~ with home. Without a home the path stays relative.
func Expand(home, path string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// Shorten undoes [Expand] for a path beneath home.
func Shorten(home, path string) string {
	if rest, ok := strings.CutPrefix(path, home+"/"); ok && home != "" {
		return "~/" + rest
	}
	return path
}
