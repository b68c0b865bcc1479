//go:build !unix

package userfile

import (
	"io/fs"
	"os"
)

func isHardLinked(fs.FileInfo) bool         { return false }
func copyOwner(*os.File, fs.FileInfo) error { return nil }
