package launch

import (
	"os/exec"
	"runtime"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/linux"
)

// MaybeRunHelper is [linux.MaybeRunHelper]; no other backend needs a hook.
func MaybeRunHelper(argv []string) (bool, error) { return linux.MaybeRunHelper(argv) }

// startInside starts cmd inside p. Call ended after cmd.Wait: it delivers the refusals
// that watch, which may be nil, has not had yet.
func startInside(p core.Policy, cmd *exec.Cmd, watch func(core.Refusal)) (ended func() error, err error) {
	switch runtime.GOOS {
	case "linux":
		return func() error { return nil }, linux.Start(p, cmd, linux.Options{OnRefusal: watch})
	case "darwin":
		return startSeatbelt(p, cmd, watch)
	}
	return nil, plan.Unsupported()
}
