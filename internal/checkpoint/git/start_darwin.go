package git

import (
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
	"github.com/contain/contain/internal/fspath"
)

func start(p core.Policy, cmd *exec.Cmd, owner *fspath.Owner) error {
	name, args, err := darwin.Backend{}.Wrap(p, cmd.Path, cmd.Args[1:])
	if err != nil {
		return err
	}
	cmd.Path, cmd.Args = name, append([]string{name}, args...)
	detach(cmd, owner)
	return cmd.Start()
}
