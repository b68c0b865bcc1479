package layer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// hostSockets finds the sockets beneath dirs without walking them, which could
// take any time. It asks the kernel for the names that sockets were bound to.
//
// That misses a socket that was renamed, or that belongs to another network
// namespace. So the two that matter most are also looked for where they usually are.
func hostSockets(dirs []string) (sockets []string) {
	displays, _ := filepath.Glob("/tmp/.X11-unix/X*")
	candidates := append(displays, os.Getenv("SSH_AUTH_SOCK"))
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, found := strings.Cut(line, " /"); found {
			candidates = append(candidates, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	slices.Sort(candidates)
	for _, candidate := range slices.Compact(candidates) {
		if !withinAny(dirs, candidate) {
			continue
		}
		path, err := filepath.EvalSymlinks(candidate)
		var stat unix.Stat_t
		isSocket := err == nil && unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFSOCK
		if isSocket && withinAny(dirs, path) {
			sockets = append(sockets, path)
		}
	}
	return sockets
}
