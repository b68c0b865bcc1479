//go:build !unix

package platform

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// Owner returns nil: a command cannot switch users here.
func Owner(*exec.Cmd) *draft.Owner { return nil }

// Kill ends a started command.
func Kill(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

// Replace runs cmd unconfined and exits as it did. It returns only on failure.
func Replace(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return &core.ExecError{Name: cmd.Path, Err: err}
}

// Exit ends this process with the same code.
func Exit(status syscall.WaitStatus) { os.Exit(status.ExitStatus()) }

func catchSignals() (forward func(*os.Process), stop func()) { return func(*os.Process) {}, func() {} }
