//go:build unix

package darwin

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

var seatbeltFeatures = []core.Feature{core.FeatureProtect, core.FeatureIsolateSignals, core.FeatureIsolateSockets}

// ways holds, for each feature, a piece of its rules, and what a stand-in does
// with its canary. No process has the id that the signal is sent to.
var ways = map[core.Feature]struct {
	gap                      core.Gap
	rule, enforces, overdoes string
}{
	core.FeatureProtect: {
		gap: core.GapProtect, rule: "file-write-data file-link",
		enforces: enforces,
		overdoes: `exec "$5" -c "$7" sh "$9/missing" "${10}/missing/out"`,
	},
	core.FeatureIsolateSignals: {
		gap: core.GapSignals, rule: "deny signal",
		enforces: `case $7 in *reached-inside*) exec "$5" -c "$7" sh 2000000000;; esac; exec "$@"`,
		overdoes: "exit 0",
	},
	core.FeatureIsolateSockets: {
		gap: core.GapSockets, rule: "deny network-outbound",
		enforces: `case $7 in *curl*) exec "$5" -c "$7" sh "$9" "${10}-missing";; esac; exec "$@"`,
		overdoes: `exec "$5" -c "$7" sh "$9-missing" "${10}-missing"`,
	},
}

// standInExcept enforces everything, but runs body for a profile with the rules of one feature.
func standInExcept(t *testing.T, broken core.Feature, body string) *seatbelt {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the socket canary needs curl")
	}
	script := "case $profile in\n"
	if broken != "" {
		script += "*'" + ways[broken].rule + "'*) " + body + ";;\n"
	}
	for _, feature := range seatbeltFeatures {
		script += "*'" + ways[feature].rule + "'*) " + ways[feature].enforces + ";;\n"
	}
	return standIn(t, script+"esac\n"+enforces)
}

// restricted returns a policy that asks for each of seatbeltFeatures in one mode.
func restricted(t *testing.T, mode core.Mode) core.Policy {
	t.Helper()
	root := tempDir(t)
	must(t, os.Mkdir(root+"/hooks", 0o700))
	return restrict(t, policy(t, root), core.Restrictions{
		Protected:      []core.Protection{{Path: root + "/hooks", Optional: mode == core.ModeAuto}},
		IsolateSignals: mode,
		IsolateSockets: mode,
	})
}

func restrict(t *testing.T, p core.Policy, r core.Restrictions) core.Policy {
	t.Helper()
	p, err := p.Restrict(r)
	must(t, err)
	return p
}

// wantEnforced checks that Probe reports the features, and that Wrap has their rules and no others.
func wantEnforced(t *testing.T, s *seatbelt, p core.Policy, want []core.Feature) core.Support {
	t.Helper()
	support, err := s.probe(p)
	must(t, err)
	if !slices.Equal(support.Enforced, want) {
		t.Errorf("Probe = %+v; want %v enforced", support, want)
	}
	_, args, err := s.wrap(p, "", "true", nil)
	must(t, err)
	for feature, way := range ways {
		if strings.Contains(args[1], way.rule) != slices.Contains(want, feature) {
			t.Errorf("%s: want the rules of %v in:\n%s", feature, want, args[1])
		}
	}
	return support
}

func TestAcceptingAGapKeepsItsRules(t *testing.T) {
	p, err := restricted(t, core.ModeRequire).Accept(core.Gaps()...)
	must(t, err)
	support := wantEnforced(t, standInExcept(t, "", ""), p, seatbeltFeatures)
	if len(support.Gaps)+len(support.Skipped) > 0 {
		t.Errorf("Probe = %+v", support)
	}
}

func TestRestrictionThatFailsItsCanaryIsAGap(t *testing.T) {
	for feature, way := range ways {
		for name, body := range map[string]string{"ignored": enforcesNothing, "overdone": way.overdoes, "rejected": "exit 65"} {
			t.Run(string(feature)+"/"+name, func(t *testing.T) {
				s, required := standInExcept(t, feature, body), restricted(t, core.ModeRequire)
				var gap *core.GapError
				program, _, err := s.wrap(required, "", "true", nil)
				if program != "" || !errors.As(err, &gap) || gap.Gap != way.gap {
					t.Fatalf("Wrap = %q, %v; want the gap %s", program, err, way.gap)
				}

				others := slices.DeleteFunc(slices.Clone(seatbeltFeatures), func(f core.Feature) bool { return f == feature })
				accepted, err := required.Accept(way.gap)
				must(t, err)
				support := wantEnforced(t, s, accepted, others)
				if !slices.Equal(support.Gaps, []core.Gap{way.gap}) || len(support.Skipped) != 1 {
					t.Errorf("accepted: %+v", support)
				}
				support = wantEnforced(t, s, restricted(t, core.ModeAuto), others)
				if len(support.Gaps) != 0 || len(support.Skipped) != 1 || support.Skipped[0].Feature != feature {
					t.Errorf("optional: %+v", support)
				}
			})
		}
	}
}

func TestProtectionCanaryCatchesAMovedParent(t *testing.T) {
	s := standInExcept(t, core.FeatureProtect, `exec "$5" -c "$7" sh "$9" "${10%/*}/missing"`)
	if _, err := s.probe(restricted(t, core.ModeRequire)); err == nil || !strings.Contains(err.Error(), "in a protected directory") {
		t.Errorf("Probe = %v; want a refusal", err)
	}
}

func TestLinuxOnlyFeatures(t *testing.T) {
	s, p := standIn(t, enforces), policy(t, tempDir(t))
	support := wantEnforced(t, s, restrict(t, p, core.Restrictions{Namespaces: core.ModeRequire, PrivateTemp: core.ModeAuto}), nil)
	if len(support.Skipped) != 1 || support.Skipped[0].Feature != core.FeaturePrivateTemp {
		t.Errorf("Probe = %+v; want only the private /tmp skipped", support)
	}
	program, _, err := s.wrap(restrict(t, p, core.Restrictions{PrivateTemp: core.ModeRequire}), "", "true", nil)
	if program != "" || !errors.Is(err, core.ErrContainmentUnavailable) {
		t.Errorf("Wrap = %q, %v; want a refusal", program, err)
	}
}

// Forgetting a feature stands in for a newer core that has one more.
func TestUnknownFeatureIsRefused(t *testing.T) {
	known := knownFeatures
	t.Cleanup(func() { knownFeatures = known })
	knownFeatures = known[:len(known)-1]
	program, _, err := standIn(t, enforces).wrap(restricted(t, core.ModeAuto), "", "true", nil)
	if program != "" || !errors.Is(err, core.ErrUnknownFeature) {
		t.Errorf("Wrap = %q, %v; want %v", program, err, core.ErrUnknownFeature)
	}
}

func TestProtectedPathsAndTheirParents(t *testing.T) {
	root := tempDir(t)
	hooks, config, top := root+"/sub/.git/hooks", root+"/sub/.git/config", root+"/.env"
	must(t, errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(config, nil, 0o600), os.WriteFile(top, nil, 0o600)))
	p := restrict(t, policy(t, root), core.Restrictions{Protected: []core.Protection{{Path: hooks}, {Path: config}, {Path: top}}})
	wantFilters(t, p, "(deny file-write* file-write-data file-link", "subpath "+hooks, "subpath "+config, "subpath "+top)
	wantFilters(t, p, "(deny file-write-unlink", "literal "+root, "literal "+root+"/sub/.git", "literal "+root+"/sub")

	must(t, errors.Join(os.Remove(top), os.Symlink(config, top)))
	if _, err := profileFor(boundaryOf(p, seatbeltFeatures), ""); !errors.Is(err, core.ErrRestrictionInvalid) {
		t.Errorf("a protected file that became a link: %v", err)
	}
}

func TestOnlyNamedSocketsAreReachable(t *testing.T) {
	state, named := tempDir(t), tempDir(t)
	p := restrict(t, policy(t, tempDir(t), state), core.Restrictions{IsolateSockets: core.ModeRequire, Sockets: []string{named}})
	wantFilters(t, p, "(allow network-outbound", "path-literal "+nameLookupSocket, "subpath "+named)
}
