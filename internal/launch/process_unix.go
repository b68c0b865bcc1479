//go:build unix

package launch

import (
	"os/exec"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
)

// ownerOf returns the user that cmd switches to, or nil.
func ownerOf(cmd *exec.Cmd) *fspath.Owner {
	if attr := cmd.SysProcAttr; attr != nil && attr.Credential != nil {
		return &fspath.Owner{UID: int(attr.Credential.Uid), GID: int(attr.Credential.Gid)}
	}
	return nil
}

// kill ends a started command, and its process group if it leads one.
func kill(cmd *exec.Cmd) {
	if attr := cmd.SysProcAttr; attr != nil && (attr.Setsid || attr.Setpgid && attr.Pgid == 0) {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	_ = cmd.Process.Kill()
}

// replace turns this process into cmd, unconfined. It returns only on failure.
func replace(cmd *exec.Cmd) error {
	return &core.ExecError{Name: cmd.Path, Err: syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())}
}
