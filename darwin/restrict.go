package darwin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/contain/contain/core"
)

// knownFeatures are those that this file deals with. Any other is refused.
var knownFeatures = []core.Feature{
	core.FeatureNamespaces, // ignored: they only replace a guard that Seatbelt does not need
	core.FeaturePrivateTemp,
	core.FeatureProtect,
	core.FeatureHide,
	core.FeatureIsolateSignals,
	core.FeatureIsolateSockets,
}

// A request is a policy's wish for a feature that Seatbelt has rules for.
type request struct {
	feature core.Feature
	mode    core.Mode
	gap     core.Gap // open if the feature is required and its canary fails
	canary  func(site) error
}

func (s *seatbelt) requests(r core.Restrictions) []request {
	return []request{
		{feature: core.FeatureProtect, mode: protectionMode(r.Protected), gap: core.GapProtect, canary: s.protectionCanary},
		{feature: core.FeatureHide, mode: protectionMode(r.Hidden), gap: core.GapHide, canary: s.hidingCanary},
		{feature: core.FeatureIsolateSignals, mode: r.IsolateSignals, gap: core.GapSignals, canary: s.signalCanary},
		{feature: core.FeatureIsolateSockets, mode: r.IsolateSockets, gap: core.GapSockets, canary: s.socketCanary},
	}
}

func protectionMode(protected []core.Protection) core.Mode {
	switch {
	case len(protected) == 0:
		return core.ModeOff
	case slices.ContainsFunc(protected, func(p core.Protection) bool { return !p.Optional }):
		return core.ModeRequire
	default:
		return core.ModeAuto
	}
}

// tryRestrictions finds out which of p's restrictions hold here. It fails if
// one that is required does not, unless p accepts its gap.
func (s *seatbelt) tryRestrictions(p core.Policy) (support core.Support, refusal error) {
	const noPrivateTemp = "macOS cannot give a command its own /tmp"
	r := p.Restrictions()
	if r.PrivateTemp == core.ModeAuto {
		support.Skipped = append(support.Skipped, core.Skip{Feature: core.FeaturePrivateTemp, Cause: noPrivateTemp})
	}
	if r.PrivateTemp == core.ModeRequire {
		refusal = fmt.Errorf("%w: %s; run without a private /tmp, and have the command use TMPDIR", core.ErrContainmentUnavailable, noPrivateTemp)
	}
	for _, request := range s.requests(r) {
		if !request.mode.On() {
			continue
		}
		failure := s.proveFeature(request)
		if failure == nil {
			support.Enforced = append(support.Enforced, request.feature)
			continue
		}
		required := request.mode == core.ModeRequire
		if required {
			support.Gaps = append(support.Gaps, request.gap)
		}
		if required && !slices.Contains(p.AcceptedGaps(), request.gap) {
			refusal = cmp.Or(refusal, error(&core.GapError{Gap: request.gap, Cause: failure.Error()}))
		} else {
			support.Skipped = append(support.Skipped, core.Skip{Feature: request.feature, Cause: failure.Error()})
		}
	}
	return support, refusal
}

// proveFeature remembers only success. So once Probe has reported a feature as
// enforced, every later Wrap enforces it.
func (s *seatbelt) proveFeature(r request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.held, r.feature) {
		return nil
	}
	site, err := newSite()
	if err != nil {
		return err
	}
	defer site.remove()
	if err := r.canary(site); err != nil {
		return err
	}
	s.held = append(s.held, r.feature)
	return nil
}

// boundaryOf returns p with only the enforced features. The rules of the others
// are left out, since they may be why their canary failed.
func boundaryOf(p core.Policy, enforced []core.Feature) boundary {
	r := p.Restrictions()
	b := boundary{grants: p.Grants(), isolateSignals: slices.Contains(enforced, core.FeatureIsolateSignals)}
	if slices.Contains(enforced, core.FeatureProtect) {
		for _, protection := range r.Protected {
			b.protected = append(b.protected, protection.Path)
		}
	}
	if slices.Contains(enforced, core.FeatureHide) {
		for _, hidden := range r.Hidden {
			b.hidden = append(b.hidden, hidden.Path)
		}
	}
	if slices.Contains(enforced, core.FeatureIsolateSockets) {
		b.isolateSockets, b.sockets = true, r.Sockets
	}
	return b
}
