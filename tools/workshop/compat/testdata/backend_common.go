package backend

// This file is added to each released backend, which is built with today's core.

import (
	"errors"
	"testing"

	"github.com/contain/contain/core"
)

func TestNewCoreRestrictionIsRefused(t *testing.T) {
	plain, err := core.NewPolicy(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for way, use := range waysToUse(t) {
		if err := use(plain); (err == nil) != runsPlainPolicies {
			t.Fatalf("%s, with no restriction: %v", way, err)
		}
		for _, r := range []core.Restrictions{
			{Namespaces: core.ModeAuto},
			{PrivateTemp: core.ModeAuto},
			{Protected: []core.Protection{{Path: plain.Root(), Optional: true}}},
			{IsolateSignals: core.ModeRequire},
			{IsolateSockets: core.ModeRequire},
		} {
			p, err := plain.Restrict(r)
			if err != nil {
				t.Fatal(err)
			}
			if err := use(p); !errors.Is(err, core.ErrContainmentUnavailable) {
				t.Errorf("%s, with %v: got %v; want a refusal", way, r.Features(), err)
			}
		}
	}
}

// A released backend would grant a kind that it does not know. So core must never
// hand it one: a new kind has to come with a feature, which the backend refuses.
func TestNewCoreMakesNoUnknownKind(t *testing.T) {
	p, err := core.NewPolicy(t.TempDir(), core.Grant{Path: t.TempDir(), Kind: "append-only"})
	if err == nil && p.Err() == nil && p.Grants()[1].Kind != core.KindDirectory {
		t.Errorf("the backend would be given %+v", p.Grants()[1])
	}
}
