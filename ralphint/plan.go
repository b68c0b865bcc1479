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
type Plan = plan.Plan

// An Addition is an argument or a variable that keeps a provider working inside the boundary.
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
