//go:build unix

package busproxy

import (
	"os/exec"
	"syscall"
)

// leaveTerminal keeps Ctrl-C and Ctrl-Z, which are meant for the command, from the proxy.
func leaveTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
