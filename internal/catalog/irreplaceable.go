package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/fspath"
)

// Irreplaceable returns the files and directories in p's stores that no tool can
// make again, so that a checkpoint has to save them. They exist, and are resolved.
// All else in the stores is rebuildable. The git presets have no stores: what they
// grant is the checkout's own repository.
//
// It may walk a store, so call it only for a run that has a checkpoint.
func (p Preset) Irreplaceable(site Site) (paths []string) {
	for _, store := range p.Stores {
		if store.Irreplaceable == nil {
			continue
		}
		if path := store.At.In(site.Env); filepath.IsAbs(path) && !fspath.IsMissing(path) {
			paths = append(paths, store.Irreplaceable(fspath.Resolve(path))...)
		}
	}
	return paths
}

// These are values for [Store.Irreplaceable]. None follows a symlink, which an
// earlier run could have planted in the store.

func whole(path string) []string { return []string{path} }

func entries(names ...string) func(string) []string {
	return func(store string) (paths []string) {
		for _, name := range names {
			path := filepath.Join(store, name)
			if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				paths = append(paths, path)
			}
		}
		return paths
	}
}

// denoData is where programs' localStorage and Deno KV databases live, and the REPL's history.
var denoData = entries("location_data", "deno_history.txt")

// installedByMaven finds the artifacts that `mvn install` made, which no registry
// has. Maven lists their versions in a file beside them.
func installedByMaven(dir string) (artifacts []string) {
	all, _ := os.ReadDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(all, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if has("maven-metadata-local.xml") {
		return []string{dir}
	}
	for _, entry := range all {
		// Passing over the versions, such as 1.2, saves most of the walk.
		if isVersion, _ := filepath.Match("[0-9]*.*", entry.Name()); entry.IsDir() && !isVersion {
			artifacts = append(artifacts, installedByMaven(filepath.Join(dir, entry.Name()))...)
		}
	}
	return artifacts
}
