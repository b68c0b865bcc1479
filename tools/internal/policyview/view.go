// Package policyview shows a planned run, as `contain policy` prints it.
package policyview

import (
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/plan"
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

	Profile      config.Profile  `json:"profile,omitempty"`
	Command      []string        `json:"command,omitempty"`
	Additions    []plan.Addition `json:"additions,omitempty"`
	TempDir      string          `json:"temp_dir,omitempty"`
	Features     []Feature       `json:"features,omitempty"`
	GuardCause   string          `json:"guard_cause,omitempty"`
	Protected    []Protection    `json:"protected,omitempty"`
	Hidden       []Protection    `json:"hidden,omitempty"`
	Sockets      []string        `json:"sockets,omitempty"`
	SessionBus   string          `json:"session_bus,omitempty"`
	Checkpoint   core.Mode       `json:"checkpoint,omitempty"`
	EndSurvivors bool            `json:"end_survivors,omitempty"`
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

// A Protection is a path that this machine keeps read-only inside a grant, or hides.
type Protection struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// New returns the view of a plan, on a machine that gives it this support.
func New(p plan.Plan, support core.Support) View {
	v := View{Version: 1, Contained: p.Contained(), Root: p.Root, Provider: p.Binding.Name, Grants: []Grant{}}
	if !v.Contained {
		return v
	}
	v.Profile, v.Directories, v.AcceptedGaps = p.Profile, p.Directories, p.Policy.AcceptedGaps()
	v.Command, v.Additions = p.Args, slices.Concat(p.Additions, plan.HookAdditions(p))
	v.TempDir, v.Checkpoint, v.EndSurvivors = p.TempDir, p.Checkpoint, p.EndSurvivors

	if p.Outside.BusProxy != "" {
		v.SessionBus = "filtered"
	} else if p.Outside.Bus != "" {
		v.SessionBus = "closed"
	}

	v.addGrants(p.Policy.Grants(), false)
	v.addGrants(p.Missing, true)
	v.addGrants(support.Grants, false)
	v.addRestrictions(p.Policy.Restrictions(), support)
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
	if slices.Contains(support.Enforced, core.FeatureHide) {
		for _, p := range r.Hidden {
			v.Hidden = append(v.Hidden, Protection{Path: p.Path, Reason: p.Reason})
		}
	}
	if slices.Contains(support.Enforced, core.FeatureIsolateSockets) || slices.Contains(support.Enforced, core.FeatureCoverSockets) {
		v.Sockets = r.Sockets
	}
}
