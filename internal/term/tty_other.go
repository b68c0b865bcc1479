//go:build !unix

package term

import "os"

// IsTerminal reports false: no contained command runs on this system.
func IsTerminal(*os.File) bool { return false }
