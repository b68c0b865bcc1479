package main

import (
	"os/exec"

	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/tools/internal/why"
)

// joinOuterRun turns the plan of a dev run inside another run into one that adds no
// boundary, if the one that is there will do. The outer run keeps the checkpoint and its steps.
func (f *runFlags) joinOuterRun(cmd *exec.Cmd, p plan.Plan) (_ plan.Plan, hasJoined bool, err error) {
	needsOwnBoundary := *f.explain || f.events != ""
	if !p.Contained() || p.Profile != config.ProfileDev || needsOwnBoundary || !why.IsInsideRun(environ.Own()) {
		return p, false, nil
	}
	outer := plan.OuterBoundary(p.Env)
	if !f.joinsAnyRun && !outer.IsAsTightAs(p) {
		return p, false, nil
	}
	if err := p.Admit(nil); err != nil {
		return p, false, err
	}
	if f.joinsAnyRun {
		p.EndSurvivors = false // that too is the outer run's choice
	} else if p.Checkpoint.On() && !outer.Checkpoint.On() {
		notice("running without a checkpoint: the run around this one has none")
	}
	cmd.Args, cmd.Env = p.Args, p.WithAdditions(p.Env).Vars
	p, err = launch.Plan(cmd, config.Options{Timeout: p.Timeout, Grace: p.Grace, EndSurvivors: &p.EndSurvivors, OnNotice: p.OnNotice})
	return p, true, err
}
