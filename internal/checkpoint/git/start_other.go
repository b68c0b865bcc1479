//go:build !linux && !darwin

package git

import (
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
)

func start(core.Policy, *exec.Cmd, *fspath.Owner) error { return core.ErrContainmentUnavailable }
