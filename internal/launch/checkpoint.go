package launch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/plan"
)

// checkStore keeps checkpoints out of the command's reach. They are stored in the
// state directory of this process's user, who may not be the command's, since
// that is who runs `contain undo`.
func checkStore(p *plan.Plan) error {
	if !p.Checkpoint.On() {
		return nil
	}
	own := environ.Own()
	route := fspath.Follow(checkpoint.Dir(own.Home, own.Get))
	liesInStore := func(g core.Grant) bool { return route.Path != "" && fspath.Within(route.Path, g.Path) }
	canWrite := p.Covers(route.Path) || slices.ContainsFunc(route.Links, p.Covers) ||
		slices.ContainsFunc(slices.Concat(p.Policy.Grants(), p.Missing), liesInStore)
	if !canWrite {
		return nil
	}
	notices, err := withoutCheckpoint(p.Checkpoint, fmt.Errorf("checkpoints are kept in %q, which the command could write; "+
		"narrow the grants, or set XDG_STATE_HOME to a directory outside them", route.Path))
	p.Checkpoint, p.Notices = core.ModeOff, append(p.Notices, notices...)
	return err
}

// withoutCheckpoint refuses a run that requires a checkpoint, and warns any other.
func withoutCheckpoint(mode core.Mode, cause error) (notices []string, err error) {
	if mode == core.ModeRequire {
		return nil, fmt.Errorf("cannot save a checkpoint: %w", cause)
	}
	return []string{"running without a checkpoint: " + cause.Error()}, nil
}

// saveCheckpoint takes the environment that the command's provider will see.
func (r *run) saveCheckpoint(ctx context.Context, e environ.Env) (err error) {
	if !r.plan.Checkpoint.On() {
		return nil
	}
	own, root := environ.Own(), r.plan.Policy.Root()
	layout, _ := gitdir.Find(root) // a git directory that cannot be trusted is not granted either
	request := checkpoint.Request{
		Home: own.Home, Getenv: own.Get, Root: root, Command: r.cmd.Args,
		GitDir: layout.Dir, CommonDir: layout.Common, RunsLater: r.runsLaterInState(e), Progress: r.plan.OnNotice,
	}
	r.interruptible(func() { r.checkpoint, err = checkpoint.Save(ctx, request) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return nil
	}
	notices, err := withoutCheckpoint(r.plan.Checkpoint, err)
	r.notify(notices...)
	return err
}

// runsLaterInState lists the files that run later in each provider's state, if the command can write them.
func (r *run) runsLaterInState(e environ.Env) (rows []catalog.RunsLater) {
	for _, b := range catalog.Bindings {
		files := catalog.RunsLaterInState(b.Name)
		if len(files) == 0 {
			continue
		}
		state := fspath.Resolve(b.Write[0].In(e))
		for _, row := range files {
			row.Path = filepath.Join(state, row.Path)
			if r.plan.Covers(row.Path) && !fspath.Within(r.plan.Policy.Root(), row.Path) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// finishCheckpoint says what the command changed. A failure here does not fail the run.
func (r *run) finishCheckpoint() {
	if r.checkpoint == nil {
		return
	}
	summary, err := r.checkpoint.Finish(context.Background())
	r.notify(summary.Lines()...)
	if err != nil {
		r.notify(err.Error())
	}
	r.recordChanges(summary, err)
}
