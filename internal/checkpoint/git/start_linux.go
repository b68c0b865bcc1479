package git

import (
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/linux"
)

func start(p core.Policy, cmd *exec.Cmd, owner *fspath.Owner) error {
	detach(cmd, owner)
	return linux.Start(p, cmd, linux.Options{})
}
