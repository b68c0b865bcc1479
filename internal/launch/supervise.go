package launch

import (
	"os/exec"
	"syscall"

	"github.com/contain/contain/internal/plan"
)

// Supervise runs cmd in this process's stead, as ralphint.Supervise documents.
func Supervise(cmd *exec.Cmd, s plan.Settings, hooks Hooks) (status syscall.WaitStatus, err error) {
	r, err := prepare(cmd, s, hooks)
	if err != nil {
		return status, err
	}
	if !r.contained() {
		return status, replace(cmd)
	}
	status, r.ended, err = superviseInside(r.policy, cmd, r.watch)
	if err != nil {
		r.abort()
		return status, err
	}
	return status, r.finish()
}
