//go:build linux || darwin

package git

import (
	"os/exec"
	"syscall"

	"github.com/contain/contain/internal/fspath"
)

// detach keeps Ctrl-C from git, and has it run as owner if there is one.
func detach(cmd *exec.Cmd, owner *fspath.Owner) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if owner != nil {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(owner.UID), Gid: uint32(owner.GID)}
	}
}
