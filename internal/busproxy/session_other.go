//go:build !unix

package busproxy

import "os/exec"

func leaveTerminal(*exec.Cmd) {}
