package plan

import (
	"fmt"
	"runtime"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/linux"
	"github.com/contain/contain/windowsstub"
)

// Probe asks this system's backend what it would enforce; see [core.Backend].
func (p Plan) Probe() (core.Support, error) {
	// Whether a private /tmp can be made depends on where a run would store its files.
	if r := p.Policy.Restrictions(); r.PrivateTemp.On() {
		r.PrivateTempDir = scratch.PrivateTempSite(p.Env, p.Policy)
		if stored, err := p.Policy.Restrict(r); err == nil {
			return Backend().Probe(stored)
		}
	}
	return Backend().Probe(p.Policy)
}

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

type none struct{}

func (none) Probe(core.Policy) (core.Support, error) {
	return core.Support{}, fmt.Errorf("%w: there is no backend for %s; use Linux or macOS", core.ErrContainmentUnavailable, runtime.GOOS)
}

func (none) Wrap(core.Policy, string, []string) (string, []string, error) {
	return "", nil, Unsupported()
}
