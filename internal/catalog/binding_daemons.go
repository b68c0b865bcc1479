package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// perUser completes the name of a directory that ends in the user's id.
func perUser(prefix Place) Place { return prefix + Place(strconv.Itoa(os.Getuid())) }

// DaemonSockets returns the sockets that lie in b's [Binding.DaemonPaths] now. It
// connects to none, so one may be left over from a daemon that has died.
func (b Binding) DaemonSockets(e environ.Env) []string { return socketsIn(b.DaemonPaths(e)) }

// socketsIn lists the sockets in dirs and their subdirectories, resolved.
func socketsIn(dirs []string) (sockets []string) {
	for _, dir := range dirs {
		for _, pattern := range []string{"*", "*/*"} {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
			for _, name := range names {
				path := fspath.Resolve(filepath.Join(dir, name))
				info, err := os.Stat(path)
				if err == nil && info.Mode().Type() == fs.ModeSocket && !slices.Contains(sockets, path) {
					sockets = append(sockets, path)
				}
			}
		}
	}
	return sockets
}
