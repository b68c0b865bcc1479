package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
)

// checkStore keeps checkpoints out of the command's reach. They are stored in the
// state directory of this process's user, who may not be the command's, since
// that is who runs `contain undo`.
func checkStore(p *plan.Plan) error {
	if !p.Checkpoint.On() {
		return nil
	}
	route := fspath.Follow(checkpoint.User{Env: environ.Own()}.Dir())
	liesInStore := func(g core.Grant) bool { return route.Path != "" && fspath.Within(route.Path, g.Path) }
	canWrite := p.Covers(route.Path) || slices.ContainsFunc(route.Links, p.Covers) ||
		slices.ContainsFunc(slices.Concat(p.Policy.Grants(), p.Missing), liesInStore)
	if !canWrite {
		return nil
	}
	notices, err := withoutCheckpoint(*p, fmt.Errorf("checkpoints are kept in %q, which the command could write; "+
		"narrow the grants, or set XDG_STATE_HOME to a directory outside them", route.Path))
	p.Checkpoint, p.Notices = core.ModeOff, append(p.Notices, notices...)
	return err
}

// withoutCheckpoint refuses a run that requires a checkpoint, and warns any other.
// Inside another run, only one that was asked for by name is required.
func withoutCheckpoint(p plan.Plan, cause error) (notices []string, err error) {
	isOuterRunsJob := errors.Is(cause, checkpoint.ErrInsideRun) && p.Asked.Checkpoint == ""
	if p.Checkpoint == core.ModeRequire && !isOuterRunsJob {
		return nil, fmt.Errorf("cannot save a checkpoint: %w (--checkpoint=off runs without one)", cause)
	}
	return []string{"running without a checkpoint: " + cause.Error()}, nil
}

func (r *run) saveCheckpoint(ctx context.Context) (err error) {
	if !r.plan.Checkpoint.On() {
		return nil
	}
	request := r.plan.ToSave()
	request.User = checkpoint.User{Env: environ.Own(), Progress: r.plan.OnNotice}
	if r.plan.Ask != nil {
		request.Ask = r.askAboutLargePath
	}
	r.checkpoint, err = checkpoint.Save(ctx, request)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return r.followAnswers()
	}
	notices, err := withoutCheckpoint(r.plan, err)
	r.notify(notices...)
	return err
}

func (r *run) show(path string) string {
	return checkpoint.ShowPath(r.plan.Root, r.plan.Env.Home, path)
}

func (r *run) askAboutLargePath(large snapshot.PathSize) checkpoint.Answer {
	r.notify(fmt.Sprintf("%s takes %s, for which the budget of checkpoints has no room", r.show(large.Path), checkpoint.ShowSize(large.Bytes)))
	protected, err := withProtection(r.plan.Policy, large.Path)
	if err == nil {
		_, err = plan.Backend().Probe(protected)
	}
	switch {
	case err == nil && r.plan.Ask("keep it read-only in runs here?"):
		return checkpoint.KeepReadOnly
	case r.plan.Ask("go without saving it, so that changes to it cannot be undone?"):
		return checkpoint.GoWithout
	}
	return checkpoint.Refuse
}

// followAnswers does what the user has chosen for large paths.
func (r *run) followAnswers() (err error) {
	const howToChange = ", as you chose; with another --checkpoint-budget you are asked again"
	for _, path := range r.checkpoint.NotSaved {
		r.notify(r.show(path) + " is not saved" + howToChange)
	}
	for _, path := range r.checkpoint.ReadOnly {
		if r.plan.Policy, err = withProtection(r.plan.Policy, path); err != nil {
			return fmt.Errorf("%s is to stay read-only%s: %w", r.show(path), howToChange, err)
		}
		r.notify(r.show(path) + " is read-only" + howToChange)
	}
	return nil
}

func withProtection(policy core.Policy, path string) (core.Policy, error) {
	if policy.Root() == "" {
		return policy, errors.New("containment is off")
	}
	restrictions := policy.Restrictions()
	restrictions.Protected = append(restrictions.Protected, core.Protection{Path: path, Reason: "too large for a checkpoint"})
	return policy.Restrict(restrictions)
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
	for _, step := range summary.News {
		r.recordStep(step)
	}
	r.recordChanges(summary, err)
}
