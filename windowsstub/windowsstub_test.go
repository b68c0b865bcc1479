package windowsstub

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

// Providers do not run on native Windows. They run under WSL, where the Linux
// backend holds. A boundary here would be dead code, and an untested claim.
func TestNativeWindowsIsADecision(t *testing.T) {
	if Available() {
		t.Fatal("Available() = true: if providers now run on native Windows, first prove that an outside write is refused there, then revise the platform matrix")
	}
}

func TestEveryRunIsRefused(t *testing.T) {
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	p, err := core.NewPolicy(dir)
	if err == nil {
		p, err = p.Accept(core.GapMetadata, core.GapTruncate)
	}
	if err != nil {
		t.Fatal(err)
	}
	name, args, wrapErr := Backend{}.Wrap(p, "cmd", []string{"/c", "echo"})
	support, probeErr := Backend{}.Probe(p)
	if name != "" || args != nil || support.Mechanism != "" {
		t.Errorf("got the command %q %q and the mechanism %q; want none", name, args, support.Mechanism)
	}
	for _, err := range []error{wrapErr, probeErr} {
		if !errors.Is(err, core.ErrContainmentUnavailable) || core.ExitCode(err) != 125 || !strings.Contains(err.Error(), "WSL") {
			t.Errorf("got %v; want a refusal that points to WSL", err)
		}
	}
}

// Not even a restriction that is optional, or whose gap is accepted, lets a run through.
func TestRestrictedRunIsRefused(t *testing.T) {
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	p, err := core.NewPolicy(dir)
	if err == nil {
		p, err = p.Accept(core.Gaps()...)
	}
	if err == nil {
		p, err = p.Restrict(core.Restrictions{Namespaces: core.ModeAuto, IsolateSignals: core.ModeRequire})
	}
	if err != nil {
		t.Fatal(err)
	}
	name, _, wrapErr := Backend{}.Wrap(p, "cmd", nil)
	support, probeErr := Backend{}.Probe(p)
	refused := errors.Is(wrapErr, core.ErrContainmentUnavailable) && errors.Is(probeErr, core.ErrContainmentUnavailable)
	if !refused || name != "" || len(support.Enforced) > 0 {
		t.Errorf("Wrap = %q, %v; Probe = %+v, %v; want refusals", name, wrapErr, support, probeErr)
	}
}
