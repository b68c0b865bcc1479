package linux

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/seccomp"
)

func TestChoiceForEveryABI(t *testing.T) {
	metadata, truncate := core.GapMetadata, core.GapTruncate
	for _, c := range []struct {
		from, to int
		accepted []core.Gap
		traps    seccomp.Traps
		refused  core.Gap
	}{
		{1, 2, nil, seccomp.Metadata | seccomp.Truncate, ""},
		{1, 2, []core.Gap{truncate}, seccomp.Metadata | seccomp.Truncate, ""},
		{1, 2, []core.Gap{metadata}, 0, truncate},
		{1, 12, []core.Gap{metadata, truncate}, 0, ""},
		{3, 12, nil, seccomp.Metadata, ""},
		{3, 12, []core.Gap{truncate}, seccomp.Metadata, ""},
		{3, 12, []core.Gap{metadata}, 0, ""},
	} {
		for abi := c.from; abi <= c.to; abi++ {
			traps, err := (&mechanism{abi: abi}).trapsFor(c.accepted, false)
			gap := &core.GapError{}
			if errors.As(err, &gap); traps != c.traps || gap.Gap != c.refused {
				t.Errorf("ABI %d accepting %v: got traps %b, %v", abi, c.accepted, traps, err)
			}
		}
	}
}

func TestDefaultPolicyOpensOnlyTheRootDevicesAndOutput(t *testing.T) {
	s := newSite(t)
	b := &boundary{}
	check(t, b.prepare(s.policy(guarded), setting{onRefusal: func(core.Refusal) {}, noLayer: errNamespacesOff}))
	defer b.close()
	// While watching, the scopes hold every descriptor that Landlock was given.
	if fds := b.guard.Scope.FDs; len(fds) != 1 || must(os.Readlink(descriptorPath(fds[0]))) != s.root {
		t.Errorf("%d paths can change, and only the root should", len(fds))
	}
	listed := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/pts/ptmx"}
	for _, fd := range b.guard.DataOnly.FDs {
		if path := must(os.Readlink(descriptorPath(fd))); !slices.Contains(listed, path) {
			t.Errorf("%s is writable", path)
		}
	}
	support := must(Backend{}.Probe(s.policy(guarded)))
	shown := slices.DeleteFunc(support.Grants, func(g core.Grant) bool { return g.Origin == core.OriginOutput })
	if !support.Guard || len(support.Gaps) > 0 || len(shown) != len(b.guard.DataOnly.FDs) {
		t.Errorf("Probe reports %+v", support)
	}
}

func TestProbeReportsAnAcceptedGapAsOpen(t *testing.T) {
	support := must(Backend{}.Probe(newSite(t).policy(unguarded)))
	if support.Guard || !slices.Contains(support.Gaps, core.GapMetadata) || !Available() {
		t.Errorf("got %+v", support)
	}
}

func TestNesting(t *testing.T) {
	s := newSite(t)
	nest := func(modes ...mode) (int, string, bool) {
		defer os.Remove(s.root + "/ran")
		argv := []string{"/bin/sh", "-c", "true >ran"}
		for _, m := range slices.Backward(modes) {
			argv = s.argv(m, argv...)
		}
		code, stderr := failure(s.command(bare, argv...))
		return code, stderr, exists(s.root + "/ran")
	}
	if code, stderr, ran := nest(guarded, guarded); code != 125 || ran ||
		!strings.Contains(stderr, "listener is taken") || !strings.Contains(stderr, "--accept-gap metadata") {
		t.Errorf("two guards: %d, %q, ran %v", code, stderr, ran)
	}
	if code, stderr, ran := nest(guarded, unguarded); code != 0 || !ran {
		t.Errorf("the inner gap accepted: %d, %q", code, stderr)
	}
	if code, stderr, ran := nest(append(slices.Repeat([]mode{unguarded}, 16), guarded)...); code != 125 || ran ||
		!strings.Contains(stderr, "too many nested layers") {
		t.Errorf("17 layers: %d, %q, ran %v", code, stderr, ran)
	}
}
