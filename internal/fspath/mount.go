package fspath

import (
	"os"
	"path/filepath"
)

// IsMountPoint reports whether something is known to be mounted at the resolved path.
func IsMountPoint(path string) bool {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return false
	}
	defer parent.Close()
	outer, outerErr := mountOf(parent, ".")
	own, err := mountOf(parent, filepath.Base(path))
	return err == nil && outerErr == nil && own != outer
}
