package layer

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// hostSockets finds the sockets beneath dirs without walking them, which could
// take any time. It asks the kernel for the names that sockets were bound to.
//
// That misses a socket that was renamed, or that belongs to another network
// namespace. So the two that matter most are also looked for where they usually are.
func hostSockets(dirs []string, candidates ...string) (sockets []string) {
	displays, _ := filepath.Glob("/tmp/.X11-unix/X*")
	candidates = slices.Concat(candidates, displays, []string{os.Getenv("SSH_AUTH_SOCK")})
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

// socketsToCover returns the known sockets that are there now, but for those that stay open.
// A directory is not covered whole, since it may hold files that work needs.
func socketsToCover(r core.Restrictions) []string {
	candidates := slices.Clone(r.KnownSockets)
	for _, dir := range r.KnownSockets {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			candidates = append(candidates, dir+"/"+entry.Name())
		}
	}
	found := slices.DeleteFunc(hostSockets(r.KnownSockets, candidates...), func(path string) bool { return withinAny(r.Sockets, path) })
	return outermost(found)
}

// coverSockets mounts an empty file on each, which refuses connections. memory is a tmpfs.
func coverSockets(paths []string, memory int, open *descriptors) (covers []attachment, err error) {
	const name = "cover"
	if len(paths) > 0 {
		err = unix.Mknodat(memory, name, unix.S_IFREG|0o600, 0)
	}
	for _, path := range paths {
		tree, cloneErr := open.keep(cloneReadOnly(memory, name))
		if err = cmp.Or(err, cloneErr); err != nil {
			return nil, mountError("a cover on the socket", path, err)
		}
		covers = append(covers, attachment{tree: tree, path: path})
	}
	return covers, nil
}
