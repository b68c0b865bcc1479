package ralphint

import (
	"fmt"
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
)

// A Plan is what a contained run would be given. [Start] works from the same value.
// Its method Probe asks this system's backend what it would enforce.
//
//	type Plan struct {
//		config.Options                // with each default filled in
//		Asked          config.Options // as the caller gave them
//
//		// Root is the checkout, resolved. A run that is not contained has the one that its
//		// config was selected for, or else its own directory.
//		Root string
//		Env  environ.Env // the command's, before the run adds to it
//
//		Policy      core.Policy  // the root, the grants that exist, the accepted gaps and the restrictions
//		Missing     []core.Grant // further grants, which a run creates first
//		Grants      []Grant      // those of Policy and Missing together, each with who asked for it
//		Directories []string     // directories that a run creates if they are missing, but does not grant
//		Notices     []string     // what a run passes to OnNotice
//
//		Args      []string   // the command line as it would run
//		Additions []Addition // what the binding and the presets add to the command
//
//		TempDir      string // the run's temp directory, with X for each random character
//		EndSurvivors bool
//		Outside      Outside
//
//		// Offer is a set-up step that the provider needs, for which a run asks.
//		Offer *catalog.Offer
//
//	}
type Plan = plan.Plan

// An Addition is an argument or a variable that keeps a provider working inside the boundary.
//
//	type Addition struct {
//		Argument string `json:"argument,omitempty"`
//		Variable string `json:"variable,omitempty"` // as NAME=value
//		Unset    string `json:"unset,omitempty"`    // a variable that is taken away
//		Reason   string `json:"reason"`
//	}
type Addition = plan.Addition

// NewPlan checks o, which needs a ContainmentRoot, and changes nothing. Of cmd
// it reads the arguments, environment and directory; it may be an empty Cmd.
func NewPlan(cmd *exec.Cmd, o Options) (Plan, error) {
	if o.ContainmentRoot == "" {
		return Plan{}, fmt.Errorf("%w: it is empty; give the checkout's full path", core.ErrRootNotAbsolute)
	}
	p, err := launch.Plan(cmd, o)
	if err != nil {
		return Plan{}, err
	}
	return p, plan.CheckMode(p)
}
