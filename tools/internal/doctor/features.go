package doctor

import (
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
)

// A Feature is a restriction that some machines cannot give.
type Feature struct {
	Name      core.Feature `json:"name"`
	Available bool         `json:"available"`
	Used      bool         `json:"used"`            // by the run that the flags describe
	Cause     string       `json:"cause,omitempty"` // why it is not available, and the fix
}

// examineFeatures asks for every restriction at once, on a root of the doctor's own.
func (r *Report) examineFeatures(root string) error {
	p, err := core.NewPolicy(root)
	if err != nil {
		return err
	}
	everything := core.Restrictions{
		Namespaces:     core.ModeAuto,
		PrivateTemp:    core.ModeAuto,
		Protected:      []core.Protection{{Path: target(root, core.OpWrite), Optional: true}},
		Hidden:         []core.Protection{{Path: target(root, core.OpWrite), Optional: true}},
		IsolateSignals: core.ModeAuto,
		IsolateSockets: core.ModeAuto,
	}
	if p, err = p.Restrict(everything); err != nil {
		return err
	}
	// A probe that fails still says what it has learned, and the trials report the failure.
	support, _ := plan.Backend().Probe(p)
	for _, name := range everything.Features() {
		skipped := slices.IndexFunc(support.Skipped, func(s core.Skip) bool { return s.Feature == name })
		if skipped >= 0 {
			r.Features = append(r.Features, Feature{Name: name, Cause: support.Skipped[skipped].Cause})
		} else if slices.Contains(support.Enforced, name) {
			r.Features = append(r.Features, Feature{Name: name, Available: true, Used: slices.Contains(r.run.Enforced, name)})
		}
	}
	return nil
}
