//go:build !unix

package launch

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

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

// Exit ends this process with the same code.
func Exit(status syscall.WaitStatus) { os.Exit(status.ExitStatus()) }

// No signal can be relayed here, and no process stopped.
const sigStop, sigContinue = syscall.Signal(0), syscall.Signal(0)

var relayedSignals []os.Signal

func wasTyped(os.Signal) bool { return false }

func actOnLateSignal(os.Signal) {}

func isBrokenPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // as Windows numbers them
	return errors.Is(err, brokenPipe) || errors.Is(err, noData)
}
