package linux

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
	"github.com/contain/contain/linux/internal/thread"
	"github.com/contain/contain/linux/supervisor"
	"golang.org/x/sys/unix"
)

// Available reports whether the kernel has Landlock. A launch can still be
// refused for a gap; [Backend.Probe] says so in advance.
func Available() bool {
	_, err := landlock.ABI()
	return err == nil
}

// Probe builds the boundary as a launch from this process would, enters it, and
// reports what it enforces.
func (backend Backend) Probe(p core.Policy) (support core.Support, err error) {
	// That directory has to stay empty for the run, so the probe uses one beneath it.
	if r := p.Restrictions(); r.PrivateTempDir != "" {
		// If none can be made, the probe keeps its private /tmp in memory.
		r.PrivateTempDir, _ = os.MkdirTemp(r.PrivateTempDir, ".contain-probe")
		defer os.RemoveAll(r.PrivateTempDir)
		if p, err = p.Restrict(r); err != nil {
			return core.Support{}, err
		}
	}
	abi, _ := landlock.ABI()
	if _, err := checkPolicy(p); err != nil {
		if abi > 0 {
			support = (&boundary{mechanism: mechanism{abi: abi}}).support(false)
		}
		return support, err
	}
	helper, noLayer := layerHelper(p, backend.Helper)
	if noLayer == nil {
		noLayer = withLayerBuilder(p, helper, false, func(s *supervisor.Supervisor, description []string) error {
			answer, tryErr := s.Try(description)
			support, err = decodeAnswer(answer)
			return cmp.Or(tryErr, layerFailure(answer))
		})
	}
	if noLayer != nil {
		support, err = probeOnThread(p, noLayer)
	}
	support.Grants = implicitGrants()
	return support, err
}

func probeOnThread(p core.Policy, noLayer error) (core.Support, error) {
	b := &boundary{}
	err := b.prepare(p, setting{noLayer: noLayer})
	if err != nil {
		b.close()
	} else {
		thread.Run(func() { err = b.enter() })
	}
	return b.support(err == nil), err
}

// support describes b. The guard counts only if b has been entered.
func (b *boundary) support(entered bool) core.Support {
	s := core.Support{Mechanism: "landlock", ABI: b.abi, Enforced: b.enforced, Skipped: b.skipped}
	s.Guard = entered && b.traps&seccomp.Metadata != 0
	if s.Guard && b.layered {
		s.GuardCause = b.leak
	}
	if !s.Guard && !b.mountsSuffice() {
		s.Gaps = unguardedGaps(b.abi)
	}
	for _, gap := range b.gaps {
		s.Gaps = append(s.Gaps, gap.Gap)
	}
	return s
}

// A mechanism is the choice of what holds metadata, and what it was made from.
type mechanism struct {
	abi     int
	handled landlock.Rights // those that change files

	layered    bool   // the command runs under the namespace layer
	privileged bool   // and could remount
	leak       string // a way around the layer's mounts; or, without the layer, why there is none

	traps seccomp.Traps
}

func (m *mechanism) mountsSuffice() bool { return m.layered && m.leak == "" }

var guardUsable = sync.OnceValue(guard.Usable)

// checkPolicy returns the Landlock ABI, or what keeps p from running on any terms.
func checkPolicy(p core.Policy) (abi int, err error) {
	err = p.Check(core.FeatureNamespaces, core.FeaturePrivateTemp, core.FeatureProtect, core.FeatureHide,
		core.FeatureIsolateSignals, core.FeatureIsolateSockets)
	if err != nil {
		return 0, err
	}
	if abi, err = landlock.ABI(); err != nil {
		return 0, noLandlock(err)
	}
	return abi, nil
}

// checkInAdvance returns the refusals that can be known without a launch. It does
// not try namespaces, since that is most of a launch.
func checkInAdvance(p core.Policy) error {
	abi, err := checkPolicy(p)
	if err != nil {
		return err
	}
	var f features
	r := p.Restrictions()
	f.chooseIsolation(r, landlock.Try)
	if !r.Namespaces.On() {
		m := mechanism{abi: abi}
		if err := cmp.Or(f.goWithoutLayer(r, errNamespacesOff), m.chooseTraps(p.AcceptedGaps(), false)); err != nil {
			return err
		}
	}
	return f.refuseGaps(p.AcceptedGaps())
}

// chooseTraps sets m.traps, and fails if this machine cannot serve them.
func (m *mechanism) chooseTraps(accepted []core.Gap, watch bool) (err error) {
	if m.traps, err = m.trapsFor(accepted, watch); err != nil || !m.traps.NeedsListener() {
		return err
	}
	if cause := guardUsable(); cause != nil {
		return m.noGuard(cause.Error())
	}
	return nil
}

// trapsFor does not look at the machine, so one kernel can test every ABI.
func (m *mechanism) trapsFor(accepted []core.Gap, watch bool) (traps seccomp.Traps, err error) {
	missesTruncate := !m.mountsSuffice() && slices.Contains(unguardedGaps(m.abi), core.GapTruncate)
	guarded := !m.mountsSuffice() && !slices.Contains(accepted, core.GapMetadata)
	switch {
	case guarded && missesTruncate:
		traps = seccomp.Metadata | seccomp.Truncate
	case guarded:
		traps = seccomp.Metadata
	case missesTruncate && !slices.Contains(accepted, core.GapTruncate):
		return 0, &core.GapError{Gap: core.GapTruncate,
			Cause: fmt.Sprintf("the guard is off, and Landlock ABI %d cannot refuse truncation (Linux 6.2 can)", m.abi)}
	}
	if m.layered && m.privileged {
		traps |= seccomp.Mounts
	}
	if watch {
		traps |= seccomp.Watch
	}
	if watch && m.layered && !guarded {
		traps |= seccomp.WatchMetadata
	}
	return traps, nil
}

// unguardedGaps returns what Landlock alone leaves open.
func unguardedGaps(abi int) []core.Gap {
	if landlock.Mutating(abi)&landlock.Truncate == 0 {
		return []core.Gap{core.GapMetadata, core.GapTruncate}
	}
	return []core.Gap{core.GapMetadata}
}

func noLandlock(err error) error {
	cause := "a seccomp profile may be blocking Landlock; allow the landlock_* syscalls"
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		cause = "Landlock is turned off; add landlock to lsm= on the kernel command line"
	case errors.Is(err, unix.ENOSYS):
		cause = "this kernel has no Landlock; use Linux 5.13 or later with CONFIG_SECURITY_LANDLOCK, and not gVisor"
	}
	return fmt.Errorf("%w: %s (%w)", core.ErrContainmentUnavailable, cause, err)
}

func (m *mechanism) noGuard(cause string) error {
	if m.traps&seccomp.Metadata != 0 {
		cause = "the guard cannot run: " + cause
		if m.leak != "" {
			cause = "namespaces cannot stand in for the guard (" + m.leak + "), and " + cause
		}
		return &core.GapError{Gap: core.GapMetadata, Cause: cause}
	}
	return fmt.Errorf("%w: refusals cannot be watched: %s; run without watching (--explain, learn)", core.ErrContainmentUnavailable, cause)
}

// explain turns a failure to enter the boundary into advice.
func (m *mechanism) explain(f confine.Failure) error {
	switch {
	case f.Errno == unix.EMFILE:
		return fmt.Errorf("cannot start a process: %w", f.Errno)
	case f.Step == confine.Namespaces:
		return fmt.Errorf("%w: cannot join the namespaces: %w; turn them off", core.ErrContainmentUnavailable, f.Errno)
	case f.Step == confine.Seccomp && !m.traps.NeedsListener():
		return fmt.Errorf("%w: seccomp cannot keep root from remounting: %w; run as an ordinary user", core.ErrContainmentUnavailable, f.Errno)
	case f.Step == confine.Seccomp && f.Errno == unix.EBUSY:
		return m.noGuard("the one seccomp listener is taken (by an outer contain, or WSL's mirrored networking)")
	case f.Step == confine.Seccomp:
		return m.noGuard("seccomp failed: " + f.Error())
	case f.Errno == unix.E2BIG:
		return fmt.Errorf("%w: too many nested layers: Landlock allows 16; start from a less nested process", core.ErrContainmentUnavailable)
	}
	return fmt.Errorf("%w: Landlock refused the policy: %w", core.ErrContainmentUnavailable, f.Errno)
}
