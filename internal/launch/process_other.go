//go:build !unix

package launch

import (
	"os"
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
)

// ownerOf returns nil: a command cannot switch users here.
func ownerOf(*exec.Cmd) *fspath.Owner { return nil }

// kill ends a started command.
func kill(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

// replace runs cmd unconfined and exits as it did. It returns only on failure.
func replace(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return &core.ExecError{Name: cmd.Path, Err: err}
}
