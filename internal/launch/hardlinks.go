package launch

import (
	"context"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/hardlink"
	"github.com/contain/contain/internal/plan"
)

// detachHardLinks sees to it that no write inside shows under a name outside.
func (r *run) detachHardLinks(ctx context.Context) error {
	if slices.Contains(r.plan.AcceptGaps, core.GapHardLinks) {
		return nil
	}
	result, err := hardlink.Detach(ctx, plan.HardLinkPlaces(r.plan), r.plan.OnNotice)
	if result.Files > 0 {
		r.notify(result.String())
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &core.GapError{Gap: core.GapHardLinks, Cause: err.Error()}
}
