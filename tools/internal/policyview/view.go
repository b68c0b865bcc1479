// Package policyview shows a planned run, as `contain policy` prints it.
package policyview

import (
	"cmp"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint"
)

// A View is the output of policy --json.
type View struct {
	Version      int        `json:"version"`
	Contained    bool       `json:"contained"`
	Root         string     `json:"root"`
	Provider     string     `json:"provider,omitempty"`
	Grants       []Grant    `json:"grants"`
	Directories  []string   `json:"directories,omitempty"`
	AcceptedGaps []core.Gap `json:"accepted_gaps,omitempty"`

	Profile      ralphint.Profile    `json:"profile,omitempty"`
	Command      []string            `json:"command,omitempty"`
	Additions    []ralphint.Addition `json:"additions,omitempty"`
	TempDir      string              `json:"temp_dir,omitempty"`
	Features     []Feature           `json:"features,omitempty"`
	GuardCause   string              `json:"guard_cause,omitempty"`
	Protected    []Protection        `json:"protected,omitempty"`
	Sockets      []string            `json:"sockets,omitempty"`
	Checkpoint   core.Mode           `json:"checkpoint,omitempty"`
	EndSurvivors bool                `json:"end_survivors,omitempty"`
}

// A Grant is one writable path.
type Grant struct {
	Path    string      `json:"path"`
	Kind    core.Kind   `json:"kind"`
	Origin  core.Origin `json:"origin"`
	Reason  string      `json:"reason"`
	Missing bool        `json:"missing,omitempty"`
}

// A Feature is a restriction that the run asks for, and whether this machine gives it.
type Feature struct {
	Name     core.Feature `json:"name"`
	Enforced bool         `json:"enforced"`
	Cause    string       `json:"cause,omitempty"` // why not
}

// A Protection is a path that this machine keeps read-only inside a grant.
type Protection struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Unconfined returns the view of a run for which containment is off.
func Unconfined(root string, o ralphint.Options) View {
	return View{Version: 1, Root: root, Provider: o.Binding.Name, Grants: []Grant{}}
}

// Contained returns the view of a plan, on a machine that gives it this support.
func Contained(plan ralphint.Plan, support core.Support, o ralphint.Options) View {
	v := Unconfined(plan.Policy.Root(), o)
	v.Contained, v.Profile = true, cmp.Or(o.Profile, ralphint.ProfileStrict)
	v.Directories, v.AcceptedGaps = plan.Directories, plan.Policy.AcceptedGaps()
	v.Command, v.Additions = plan.Args, plan.Additions
	v.TempDir, v.Checkpoint, v.EndSurvivors = plan.TempDir, plan.Checkpoint, plan.EndSurvivors

	v.addGrants(plan.Policy.Grants(), false)
	v.addGrants(plan.Missing, true)
	v.addGrants(support.Grants, false)
	v.addRestrictions(plan.Policy.Restrictions(), support)
	return v
}

func (v *View) addGrants(grants []core.Grant, missing bool) {
	for i, g := range grants {
		// Both outputs often go to one terminal or file.
		if i > 0 && g.Origin == core.OriginOutput && grants[i-1].Origin == g.Origin && grants[i-1].Path == g.Path {
			v.Grants[len(v.Grants)-1].Reason += " and " + g.Reason
			continue
		}
		v.Grants = append(v.Grants, Grant{Path: g.Path, Kind: g.Kind, Origin: g.Origin, Reason: g.Reason, Missing: missing})
	}
}

func (v *View) addRestrictions(r core.Restrictions, support core.Support) {
	v.GuardCause = support.GuardCause
	for _, feature := range support.Enforced {
		v.Features = append(v.Features, Feature{Name: feature, Enforced: true})
	}
	for _, skip := range support.Skipped {
		v.Features = append(v.Features, Feature{Name: skip.Feature, Cause: skip.Cause})
	}
	for i, g := range v.Grants {
		if g.Path == "/dev/shm" && slices.Contains(support.Enforced, core.FeaturePrivateTemp) {
			v.Grants[i].Reason += "; the run has its own"
		}
	}
	if slices.Contains(support.Enforced, core.FeatureProtect) {
		for _, p := range r.Protected {
			v.Protected = append(v.Protected, Protection{Path: p.Path, Reason: p.Reason})
		}
	}
	if slices.Contains(support.Enforced, core.FeatureIsolateSockets) {
		v.Sockets = r.Sockets
	}
}
