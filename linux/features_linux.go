package linux

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
)

// features records what came of each restriction of a policy.
type features struct {
	enforced []core.Feature
	skipped  []core.Skip
	gaps     []core.GapError // the skipped ones that the policy insists on
}

// settle records a feature as enforced if cause is nil, and otherwise as skipped.
// Skipping a required feature opens its gap.
func (f *features) settle(feature core.Feature, cause error, required bool, gap core.Gap) {
	if cause == nil {
		f.enforced = append(f.enforced, feature)
		return
	}
	f.skipped = append(f.skipped, core.Skip{Feature: feature, Cause: cause.Error()})
	if required {
		f.gaps = append(f.gaps, core.GapError{Gap: gap, Cause: cause.Error()})
	}
}

// settleMode is settle for a feature that has no gap to accept, since "auto" does that.
func (f *features) settleMode(feature core.Feature, what string, mode core.Mode, cause error) error {
	if !mode.On() {
		return nil
	}
	f.settle(feature, cause, false, "")
	if cause != nil && mode == core.ModeRequire {
		return fmt.Errorf("%w: %s required, but %s", core.ErrContainmentUnavailable, what, cause.Error())
	}
	return nil
}

func (f *features) refuseGaps(accepted []core.Gap) error {
	for _, gap := range f.gaps {
		if !slices.Contains(accepted, gap.Gap) {
			return &gap
		}
	}
	return nil
}

var errNamespacesOff = errors.New("namespaces are off; pass --namespaces auto")

// addLayer settles all that depends on the namespace layer. noLayer is why there is none.
func (b *boundary) addLayer(r core.Restrictions, noLayer error) error {
	if b.Layer == nil {
		if r.Namespaces.On() {
			b.leak = noLayer.Error()
		}
		return b.goWithoutLayer(r, noLayer)
	}
	b.layered, b.privileged, b.leak = true, b.Layer.Privileged, b.Layer.Leak
	b.enforced = append(b.enforced, core.FeatureNamespaces)
	if len(r.Protected) > 0 {
		b.enforced = append(b.enforced, core.FeatureProtect)
	}
	if len(r.Hidden) > 0 {
		b.enforced = append(b.enforced, core.FeatureHide)
	}
	if mustCoverSockets(r) {
		b.enforced, b.guard.Sockets.Covered = append(b.enforced, core.FeatureCoverSockets), b.Layer.Covered
	}
	if null, err := b.Layer.OpenNull(); err == nil { // a machine without one needs no rule
		if err := b.allow(null, landlock.WriteFile, &b.guard.DataOnly); err != nil {
			return fmt.Errorf("%w: cannot grant /dev/null: %w", core.ErrContainmentUnavailable, err)
		}
	}
	// These rules are on the overlays, and so allow nothing in the host's directories.
	temps, err := b.Layer.OpenTemps()
	for _, fd := range temps {
		err = errors.Join(err, b.allow(fd, b.handled, &b.guard.Scope))
	}
	if err != nil {
		return fmt.Errorf("%w: cannot grant the private /tmp: %w", core.ErrContainmentUnavailable, err)
	}
	return b.settleMode(core.FeaturePrivateTemp, "a private /tmp is", r.PrivateTemp, b.Layer.NoTemp)
}

// goWithoutLayer skips all that needs the layer, or says why the run cannot.
func (f *features) goWithoutLayer(r core.Restrictions, cause error) error {
	refusal := f.settleMode(core.FeatureNamespaces, "namespaces are", r.Namespaces, cause)
	needsLayer := fmt.Errorf("it needs namespaces: %w", cause)
	if err := f.settleMode(core.FeaturePrivateTemp, "a private /tmp is", r.PrivateTemp, needsLayer); refusal == nil {
		refusal = err
	}
	if mustCoverSockets(r) {
		f.settle(core.FeatureCoverSockets, needsLayer, false, "")
	}
	if len(r.Protected) > 0 {
		f.settle(core.FeatureProtect, fmt.Errorf("protecting a path needs namespaces (%w)", cause), anyRequired(r.Protected), core.GapProtect)
	}
	if len(r.Hidden) > 0 {
		f.settle(core.FeatureHide, fmt.Errorf("hiding a path needs namespaces (%w)", cause), anyRequired(r.Hidden), core.GapHide)
	}
	return refusal
}

func anyRequired(paths []core.Protection) bool {
	return slices.ContainsFunc(paths, func(p core.Protection) bool { return !p.Optional })
}

// layerHelper returns the program through which this process can use namespaces for
// p, or why it cannot.
func layerHelper(p core.Policy, helper string) (string, error) {
	switch {
	case !p.Restrictions().Namespaces.On():
		return "", errNamespacesOff
	case !seccomp.Supported():
		return "", errors.New("they are not built for " + runtime.GOARCH + "; use amd64 or arm64")
	case helper != "":
		path, err := Backend{Helper: helper}.locateHelper()
		if err != nil {
			return "", fmt.Errorf("the helper cannot be found (%w); install it", err)
		}
		return path, nil
	case hooked.Load():
		return "/proc/self/exe", nil // it works even if the file has been replaced
	}
	return "", errors.New("this program cannot act as its own helper; call MaybeRunHelper(os.Args) first in main, or name a helper")
}
