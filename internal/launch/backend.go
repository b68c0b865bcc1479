package launch

import (
	"fmt"
	"os/exec"
	"runtime"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
	"github.com/contain/contain/linux"
	"github.com/contain/contain/windowsstub"
)

// Backend returns the backend of this system.
func Backend() core.Backend {
	switch runtime.GOOS {
	case "linux":
		return linux.Backend{}
	case "darwin":
		return darwin.Backend{}
	case "windows":
		return windowsstub.Backend{}
	}
	return none{}
}

// Available reports whether the backend works on this machine.
func Available() bool {
	return runtime.GOOS == "linux" && linux.Available() || runtime.GOOS == "darwin" && darwin.Available()
}

// Unsupported returns the refusal of a system that never contains a command.
// It costs nothing; on the others, the launch itself is the test.
func Unsupported() error {
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" {
		return nil
	}
	_, err := Backend().Probe(core.Policy{})
	return err
}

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
	return nil, Unsupported()
}

type none struct{}

func (none) Probe(core.Policy) (core.Support, error) {
	return core.Support{}, fmt.Errorf("%w: there is no backend for %s; use Linux or macOS", core.ErrContainmentUnavailable, runtime.GOOS)
}

func (none) Wrap(core.Policy, string, []string) (string, []string, error) {
	return "", nil, Unsupported()
}
