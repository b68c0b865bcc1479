//go:build !unix

package scratch

import (
	"errors"
	"io/fs"
	"os"
)

// No contained command runs on these systems.

func tryLock(*os.File) error { return errors.ErrUnsupported }
func isOwn(fs.FileInfo) bool { return false }
