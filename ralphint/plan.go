package ralphint

import (
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
)

// A Plan is what a contained run would be given. [Start] works from the same values.
type Plan struct {
	Policy      core.Policy  // the root, the grants that exist, the accepted gaps and the restrictions
	Missing     []core.Grant // further grants, which a run creates first
	Directories []string     // directories that a run creates if they are missing, but does not grant
	Notices     []string     // what a run passes to Options.OnNotice

	Args      []string   // the command line as it would run
	Additions []Addition // what the binding and the presets add to the command

	TempDir      string // the run's temp directory, with X for each random character
	Checkpoint   core.Mode
	EndSurvivors bool
}

// An Addition is an argument or a variable that keeps a provider working inside the boundary.
type Addition struct {
	Argument string `json:"argument,omitempty"`
	Variable string `json:"variable,omitempty"` // as NAME=value
	Reason   string `json:"reason"`
}

// NewPlan checks o, which needs a ContainmentRoot, and changes nothing. Of cmd
// it reads the arguments, environment and directory; it may be an empty Cmd.
func NewPlan(cmd *exec.Cmd, o Options) (Plan, error) {
	p, err := launch.Plan(cmd, o.settings())
	if err != nil {
		return Plan{}, err
	}
	var additions []Addition
	for _, insertion := range p.Insertions {
		additions = append(additions, Addition{Argument: insertion.Arg, Reason: insertion.Reason})
	}
	for _, v := range p.Variables {
		additions = append(additions, Addition{Variable: v.Name + "=" + v.Value, Reason: v.Reason})
	}
	missing, tempDir := p.Missing(), launch.ScratchPattern(cmd, p)
	if p.Scratch == plan.ScratchOutside {
		missing = append(missing, launch.ScratchGrant(tempDir))
	}
	return Plan{
		Policy:       p.Policy,
		Missing:      missing,
		Directories:  p.Directories,
		Notices:      p.Notices,
		Args:         p.Arguments(cmd.Args),
		Additions:    additions,
		TempDir:      tempDir,
		Checkpoint:   p.Checkpoint,
		EndSurvivors: *p.EndSurvivors,
	}, nil
}

// Probe asks this system's backend what it would enforce; see [core.Backend].
func (p Plan) Probe() (core.Support, error) { return launch.Backend().Probe(p.Policy) }
