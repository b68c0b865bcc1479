//go:build !unix

package term

import "os"

// InForeground reports false: no contained command runs on this system.
func InForeground(*os.File) bool { return false }
