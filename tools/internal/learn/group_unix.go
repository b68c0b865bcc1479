//go:build unix

package learn

import (
	"os/exec"
	"syscall"
)

// ownSession keeps cmd away from the terminal, where a prompt would stall it.
func ownSession(cmd *exec.Cmd) (killGroup func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
