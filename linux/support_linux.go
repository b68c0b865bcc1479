package linux

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

// Available reports whether the kernel has Landlock. A launch can still be
// refused for a gap; [Backend.Probe] says so in advance.
func Available() bool {
	_, err := landlock.ABI()
	return err == nil
}

// Probe enters the boundary on a spare thread, and reports what it enforces.
func (Backend) Probe(p core.Policy) (core.Support, error) {
	var support core.Support
	if abi, err := landlock.ABI(); err == nil {
		support = core.Support{Mechanism: "landlock", ABI: abi, Grants: implicitGrants(), Gaps: unguardedGaps(abi)}
	}
	b, err := newBoundary(p, Options{})
	if err != nil {
		return support, err
	}
	defer b.close()
	thread.Run(func() {
		listener, failure := b.Enter()
		if failure.Errno != 0 {
			err = b.explain(failure)
		} else if listener != confine.NoListener {
			support.Guard, support.Gaps = true, nil
			_ = unix.Close(int(listener))
		}
	})
	return support, err
}

// A mechanism is the choice of what enforces a policy.
type mechanism struct {
	handled landlock.Rights
	traps   seccomp.Traps
}

var guardUsable = sync.OnceValue(guard.Usable)

func chooseHere(p core.Policy, o Options) (mechanism, error) {
	if err := p.Err(); err != nil {
		return mechanism{}, err
	}
	abi, err := landlock.ABI()
	if err != nil {
		return mechanism{}, noLandlock(err)
	}
	m, err := choose(abi, p.AcceptedGaps(), o.OnRefusal != nil)
	if err == nil && m.traps != 0 {
		if cause := guardUsable(); cause != nil {
			err = m.noGuard(cause.Error())
		}
	}
	return m, err
}

// choose depends on nothing but its arguments, so one kernel can test every ABI.
func choose(abi int, accepted []core.Gap, watch bool) (mechanism, error) {
	m := mechanism{handled: landlock.Mutating(abi)}
	missesTruncate := slices.Contains(unguardedGaps(abi), core.GapTruncate)
	switch {
	case !slices.Contains(accepted, core.GapMetadata):
		if m.traps = seccomp.Metadata; missesTruncate {
			m.traps |= seccomp.Truncate
		}
	case missesTruncate && !slices.Contains(accepted, core.GapTruncate):
		return mechanism{}, &core.GapError{Gap: core.GapTruncate,
			Cause: fmt.Sprintf("the guard is off, and Landlock ABI %d cannot refuse truncation (Linux 6.2 can)", abi)}
	}
	if watch {
		m.traps |= seccomp.Watch
	}
	return m, nil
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

func (m mechanism) noGuard(cause string) error {
	if m.traps&seccomp.Metadata != 0 {
		return &core.GapError{Gap: core.GapMetadata, Cause: "the guard cannot run: " + cause}
	}
	return fmt.Errorf("%w: refusals cannot be watched: %s; run without watching (--explain, learn)", core.ErrContainmentUnavailable, cause)
}

// explain turns a failure to enter the boundary into advice.
func (m mechanism) explain(f confine.Failure) error {
	switch {
	case f.Step == confine.Fork, f.Errno == unix.EMFILE:
		return fmt.Errorf("cannot start a process: %w", f.Errno)
	case f.Step == confine.Seccomp && f.Errno == unix.EBUSY:
		return m.noGuard("the one seccomp listener is taken (by an outer contain, or WSL's mirrored networking)")
	case f.Step == confine.Seccomp:
		return m.noGuard("seccomp failed: " + f.Error())
	case f.Errno == unix.E2BIG:
		return fmt.Errorf("%w: too many nested layers: Landlock allows 16; start from a less nested process", core.ErrContainmentUnavailable)
	}
	return fmt.Errorf("%w: Landlock refused the policy: %w", core.ErrContainmentUnavailable, f.Errno)
}
