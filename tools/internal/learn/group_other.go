//go:build !unix

package learn

import "os/exec"

// ownSession does nothing: no contained command starts on this system.
func ownSession(*exec.Cmd) (killGroup func()) { return func() {} }
