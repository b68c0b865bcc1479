package darwin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/core"
)

// dataVolume holds every home directory, under a second name.
const dataVolume = "/System/Volumes/Data"

var errReplaced = errors.New("it was removed or replaced after the policy was built; build the policy again")

// grantName is kernelName for a grant, with the errors of [core.NewPolicy].
func grantName(g core.Grant) (string, error) {
	unresolvable, tooBroad := core.ErrGrantUnresolvable, core.ErrGrantTooBroad
	if g.Origin == core.OriginRoot {
		unresolvable, tooBroad = core.ErrRootNotDirectory, core.ErrRootTooBroad
	}
	name, info, err := kernelName(g.Path)
	if err == nil && info.IsDir() != (g.Kind == core.KindDirectory) {
		err = errReplaced
	}
	if err != nil {
		return "", fmt.Errorf("%w: %q: %w", unresolvable, g.Path, err)
	}
	if name == dataVolume || beneath(name, dataVolume) {
		return "", fmt.Errorf("%w: %q holds every home directory; name a directory beneath it", tooBroad, name)
	}
	return name, nil
}

// restrictedNames is kernelName for the paths of a restriction.
func restrictedNames(paths []string) ([]string, error) {
	var names []string
	for _, path := range paths {
		name, _, err := kernelName(path)
		if err != nil {
			return nil, fmt.Errorf("%w: %q: %w", core.ErrRestrictionInvalid, path, err)
		}
		names = append(names, name)
	}
	return names, nil
}

// kernelName returns the one name by which Seatbelt knows a file. A resolved
// path can still differ from it in case, in Unicode form, or by a dataVolume prefix.
func kernelName(path string) (string, fs.FileInfo, error) {
	// A symlink put there since the policy was built would carry its rule somewhere else.
	info, err := os.Lstat(path)
	resolved, _ := filepath.EvalSymlinks(path)
	if err != nil || resolved != path {
		return "", nil, errReplaced
	}
	// Opening a device, a pipe or a socket has effects or fails, so ask its directory.
	opened, rest := path, ""
	if !info.IsDir() && !info.Mode().IsRegular() {
		opened, rest = filepath.Dir(path), listedName(path, info)
	}
	name, err := kernelPath(opened)
	if err != nil {
		return "", nil, fmt.Errorf("%w; make it readable", err)
	}
	return filepath.Join(name, rest), info, nil
}

// listedName returns the last part of path, in the case that its directory lists it in.
func listedName(path string, info fs.FileInfo) string {
	name := filepath.Base(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), name) {
			continue
		}
		if listed, err := entry.Info(); err == nil && os.SameFile(listed, info) {
			return entry.Name()
		}
	}
	return name
}

// beneath reports whether path lies beneath dir. Both are kernel names.
func beneath(dir, path string) bool { return strings.HasPrefix(path, dir+"/") }
