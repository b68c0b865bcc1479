package launch

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/busproxy"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
)

// forgetStoppedServers drops the open sockets that have gone since the plan was
// made, which a long checkpoint gives them time to do.
func (r *run) forgetStoppedServers() (err error) {
	if restrictions := r.plan.Policy.Restrictions(); slices.ContainsFunc(restrictions.Sockets, fspath.IsMissing) {
		restrictions.Sockets = slices.DeleteFunc(restrictions.Sockets, fspath.IsMissing)
		r.plan.Policy, err = r.plan.Policy.Restrict(restrictions)
	}
	return err
}

// standInForServers gives the command what takes the place of the user's tmux and session bus.
func (r *run) standInForServers(e *environ.Env) (err error) {
	outside := r.plan.Outside
	if outside.OwnTmux {
		e.Set("TMUX_TMPDIR", r.scratch.Dir)
	}
	// The proxy would lend this user's keyring to a command that runs as another.
	if outside.BusProxy == "" || ownerOf(r.cmd) != nil {
		return nil
	}
	base := r.plan.Env.Get("XDG_RUNTIME_DIR")
	isNested := r.plan.Env.Get(scratch.RootVariable) != ""
	if !filepath.IsAbs(base) || !fspath.IsDir(base) || isNested {
		base = scratch.Base(r.plan.Env, r.plan.Root)
	}
	if r.bus, err = busproxy.Start(outside.BusProxy, outside.Bus, base, catalog.BusNames); err != nil {
		r.notify(fmt.Sprintf("the keyring is out of reach: %v; repair that, or open the whole session bus with --with dbus", err))
		return nil
	}
	e.Set(catalog.BusVariable, catalog.BusAddress(r.bus.Socket))
	restrictions := r.policy.Restrictions()
	restrictions.Sockets = append(restrictions.Sockets, r.bus.Socket)
	r.policy, err = r.policy.Restrict(restrictions)
	return err
}
