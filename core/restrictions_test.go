package core

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func restricted(t *testing.T, r Restrictions) (Policy, error) {
	t.Helper()
	p, err := NewPolicy(tempDir(t))
	must(t, err)
	return p.Restrict(r)
}

func TestOnlyABackendThatNamesAFeatureAcceptsIt(t *testing.T) {
	for feature, r := range map[Feature]Restrictions{
		FeatureNamespaces:     {Namespaces: ModeAuto},
		FeaturePrivateTemp:    {PrivateTemp: ModeRequire},
		FeatureProtect:        {Protected: []Protection{{Path: tempDir(t), Optional: true}}},
		FeatureIsolateSignals: {IsolateSignals: ModeAuto},
		FeatureIsolateSockets: {IsolateSockets: ModeRequire},
	} {
		p, err := restricted(t, r)
		must(t, err)
		// A policy that is derived from a restricted one stays restricted.
		p, err = p.With(Grant{Path: tempDir(t)})
		must(t, err)
		p, err = p.Accept(Gaps()...)
		must(t, err)
		must(t, p.Check(feature))
		wantErr(t, string(feature), p.Check(), ErrUnknownFeature)
		wantErr(t, string(feature), p.Check("another"), ErrContainmentUnavailable)
	}
	p, err := restricted(t, Restrictions{Namespaces: ModeOff, Sockets: []string{tempDir(t)}})
	must(t, err)
	must(t, p.Check())
}

func TestBadRestrictionsAreRefused(t *testing.T) {
	absent := filepath.Join(tempDir(t), "absent")
	for name, r := range map[string]Restrictions{
		"an unknown mode":            {IsolateSockets: "on"},
		"a missing protected path":   {Protected: []Protection{{Path: absent}}},
		"a relative optional path":   {Protected: []Protection{{Path: "x", Optional: true}}},
		"a missing socket":           {Sockets: []string{absent}},
		"a relative hidden path":     {PrivateTempHidden: []string{"x"}},
		"a missing directory to use": {PrivateTempDir: absent},
		"too many paths":             {Sockets: slices.Repeat([]string{tempDir(t)}, MaxGrants+1)},
	} {
		_, err := restricted(t, r)
		wantErr(t, name, err, ErrRestrictionInvalid)
	}
	_, err := Policy{}.Restrict(Restrictions{})
	wantErr(t, "the zero policy", err, ErrZeroPolicy)
}

func TestRestrictionsAreCopiedInAndOut(t *testing.T) {
	dir := tempDir(t)
	absent := filepath.Join(dir, "absent")
	given := Restrictions{
		Protected: []Protection{{Path: dir}, {Path: absent, Optional: true}},
		Sockets:   []string{dir}, PrivateTempHidden: []string{absent},
	}
	p, err := restricted(t, given)
	must(t, err)
	for _, r := range []Restrictions{given, p.Restrictions()} {
		r.Protected[0].Path, r.Sockets[0], r.PrivateTempHidden[0] = "", "", ""
	}
	want := Restrictions{Protected: []Protection{{Path: dir}}, Sockets: []string{dir}, PrivateTempHidden: []string{absent}}
	if got := p.Restrictions(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v; want %+v", got, want)
	}
}
