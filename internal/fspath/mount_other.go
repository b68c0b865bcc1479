//go:build !unix

package fspath

import "os"

// mountOf has nothing to tell apart: Windows does not report a mounted volume
// as a directory, so it is never entered.
func mountOf(*os.Root, string) (mountID, error) { return 0, nil }
