package launch

import (
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
)

// hideCopies completes the hidden paths with the stores that have been made since the
// plan was, and tells the command of them all.
func (r *run) hideCopies(e *environ.Env) (err error) {
	restrictions := r.policy.Restrictions()
	if len(restrictions.Hidden) == 0 {
		return nil
	}
	// Another run may begin the store while this one lasts. If it cannot be made, that one cannot either.
	if store := (checkpoint.User{Env: environ.Own()}).Dir(); store != "" {
		_ = fspath.MakeDir(store, nil)
	}
	named := slices.DeleteFunc(restrictions.Hidden, func(p core.Protection) bool { return p.Optional })
	restrictions.Hidden = append(named, plan.Copies(r.plan)...)
	if r.policy, err = r.policy.Restrict(restrictions); err != nil {
		return err
	}
	if slices.Contains(r.policy.AcceptedGaps(), core.GapHide) {
		if support, _ := plan.Backend().Probe(r.policy); !slices.Contains(support.Enforced, core.FeatureHide) {
			return nil // the launch reports an error
		}
	}
	var paths []string
	for _, hidden := range r.policy.Restrictions().Hidden {
		paths = append(paths, hidden.Path)
	}
	e.SetHidden(paths)
	return nil
}
