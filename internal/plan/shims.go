package plan

import (
	"fmt"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// checkShimsAreOutside refuses a run that could decide how later agents start.
func (p *planner) checkShimsAreOutside() error {
	dir := catalog.ShimHome(p.Env)
	if !fspath.IsDir(dir) {
		return nil
	}
	route := fspath.Follow(dir)
	liesThere := func(r request) bool { return fspath.Within(route.Path, r.route.Path) }
	if p.Covers(route.Path) || slices.ContainsFunc(route.Links, p.Covers) || fspath.Within(route.Path, p.Root) || slices.ContainsFunc(p.asked, liesThere) {
		return fmt.Errorf("%w: the command could change the shims in %q, and so start later agents unconfined; narrow the root and the grants",
			core.ErrGrantTooBroad, dir)
	}
	return nil
}
