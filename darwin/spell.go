package darwin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/core"
)

// dataVolume holds every home directory, under a second name.
const dataVolume = "/System/Volumes/Data"

// spell returns the one name by which Seatbelt knows a grant. A resolved path
// can still differ from it in case, in Unicode form, or by a dataVolume prefix.
func spell(g core.Grant) (string, error) {
	unresolvable, tooBroad := core.ErrGrantUnresolvable, core.ErrGrantTooBroad
	if g.Origin == core.OriginRoot {
		unresolvable, tooBroad = core.ErrRootNotDirectory, core.ErrRootTooBroad
	}
	// A symlink put there since NewPolicy would carry the grant somewhere else.
	info, err := os.Lstat(g.Path)
	resolved, _ := filepath.EvalSymlinks(g.Path)
	if err != nil || resolved != g.Path || info.IsDir() != (g.Kind == core.KindDirectory) {
		return "", fmt.Errorf("%w: %q was removed or replaced after the policy was built; build it again", unresolvable, g.Path)
	}
	// Opening a device, a pipe or a socket has effects or fails, so ask its directory.
	opened, rest := g.Path, ""
	if !info.IsDir() && !info.Mode().IsRegular() {
		opened, rest = filepath.Split(g.Path)
	}
	path, err := kernelPath(opened)
	if err != nil {
		return "", fmt.Errorf("%w: %q: %w; make it readable", unresolvable, g.Path, err)
	}
	path = filepath.Join(path, rest)
	if strings.HasPrefix(dataVolume+"/", path+"/") {
		return "", fmt.Errorf("%w: %q holds every home directory; name a directory beneath it", tooBroad, path)
	}
	return path, nil
}
