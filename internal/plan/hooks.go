package plan

import (
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
)

// Hooks returns what has the command's agents report their work, with its files beneath dir.
// It is no part of a [Plan], because only a run that has saved its checkpoint has that directory.
func Hooks(p Plan, dir string) catalog.Hooks {
	if !p.Checkpoint.On() {
		return catalog.Hooks{}
	}
	call := p.call()
	call.HasReadOnlyMounts = func() bool {
		support, _ := p.Probe() // the launch reports an error
		return slices.Contains(support.Enforced, core.FeatureNamespaces)
	}
	return catalog.HooksFor(call, dir)
}

// HookAdditions describes the [Hooks], with X for each character of the run's id.
func HookAdditions(p Plan) (additions []Addition) {
	hooks := Hooks(p, catalog.OwnState(environ.Own(), "live", "XXXXXXXX"))
	for _, insertion := range hooks.Insert {
		additions = append(additions, Addition{Argument: insertion.Arg, Reason: insertion.Reason})
	}
	for _, v := range hooks.Variables {
		if p.Env.Get(v.Name) != "" { // the user's part may hold a key
			v.Value, v.Reason = "...", "yours, and a plugin that "+v.Reason
		}
		additions = append(additions, Addition{Variable: v.Name + "=" + v.Value, Reason: v.Reason})
	}
	return additions
}
