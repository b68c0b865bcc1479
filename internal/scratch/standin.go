package scratch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/fspath"
)

// furnish makes the symlinks of the stand-in at dir, and removes those that lead
// nowhere any more. It replaces nothing: another run may be using what is there.
// Where it fails, a tool only starts with a cold cache.
func furnish(dir string, links map[string]string, owner *fspath.Owner) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	names, _ := fspath.Names(root)
	for _, name := range names {
		dropStale(root, name)
	}
	// In this order, a link to a directory comes before those to its entries, and covers them.
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if _, err := os.Stat(links[name]); err != nil {
			if isDangling(root, name) {
				_ = root.Remove(name)
			}
			continue
		}
		if _, err := root.Lstat(name); !os.IsNotExist(err) || root.MkdirAll(filepath.Dir(name), 0o700) != nil {
			continue
		}
		_ = root.Symlink(links[name], name)
		_ = chown(root, owner, slices.Collect(fspath.Upward(name))...)
	}
}

// dropStale removes an entry that is a dangling link, or a directory that holds nothing else.
func dropStale(root *os.Root, name string) {
	if isDangling(root, name) {
		_ = root.Remove(name)
	}
	if !isDir(root, name) {
		return
	}
	dir, err := root.Open(name)
	if err != nil {
		return
	}
	defer dir.Close()
	var dropped bool
	for {
		// One at a time, since the first entry of a real cache ends the search.
		entries, _ := dir.Readdirnames(1)
		if len(entries) == 0 || !isDangling(root, filepath.Join(name, entries[0])) {
			break
		}
		dropped = root.Remove(filepath.Join(name, entries[0])) == nil
	}
	if dropped {
		_ = root.Remove(name) // only if it is empty now
	}
}

func isDangling(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && info.Mode().Type() == fs.ModeSymlink && fspath.IsMissing(filepath.Join(root.Name(), name))
}
