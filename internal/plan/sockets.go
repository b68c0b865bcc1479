package plan

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/linux"
)

// Outside is how a run meets the servers outside it. The policy lists the sockets
// that stay open.
type Outside struct {
	// Closed says that this machine closes all the others. If it cannot, the known
	// ones are covered where namespaces work, and the variables that lead to them are dropped.
	Closed bool

	// Bus is the address of the session bus, if the run gets only the keyring and
	// notifications from it, and BusProxy the xdg-dbus-proxy that sees to that.
	// Without the program, the run gets nothing.
	Bus, BusProxy string

	// OwnTmux says that the user's tmux is closed, so that one inside needs another place.
	OwnTmux bool
}

// deadEnd stands in for the address of a service that the kernel cannot close.
// Clients print it, so it says what to do.
const deadEnd = "/closed-by-contain/add--with-"

// planSockets fills in the sockets of r, and p.Outside.
func (p *planner) planSockets(r *core.Restrictions) (err error) {
	if !p.IsolateSockets.On() {
		if len(p.Sockets) > 0 {
			p.notice("naming a socket has no effect, since every socket can be reached; drop --no-isolate-sockets")
		}
		return nil
	}
	if r.Sockets, err = p.namedSockets(); err != nil {
		return err
	}
	listening := catalog.Listening()
	for _, service := range slices.Concat(catalog.OpenServices, catalog.ClosedServices) {
		if !service.OpenWith(p.Presets) {
			continue
		}
		for _, route := range service.Sockets(p.site(), listening) {
			// An earlier run could have pointed a symlink at any server.
			if !slices.ContainsFunc(route.Links, p.Covers) && !slices.Contains(r.Sockets, route.Path) {
				r.Sockets = append(r.Sockets, route.Path)
			}
		}
	}
	// gpg's agent comes and goes, so its sockets are open wherever its preset may write.
	for _, request := range p.asked {
		if request.from == "gpg" && fspath.IsDir(request.route.Path) {
			r.Sockets = append(r.Sockets, request.route.Path)
		}
	}
	if runtime.GOOS == "darwin" { // Seatbelt knows a socket only by its path, so this is how a run's own servers work
		r.Sockets = append(r.Sockets, p.Root)
	}
	r.Sockets = append(r.Sockets, catalog.AbstractSockets(p.Env, slices.Contains(p.Presets, "dbus"))...)

	isOpen := func(route fspath.Route) bool {
		return slices.ContainsFunc(r.Sockets, func(open string) bool {
			open = fspath.Resolve(open)
			return fspath.Within(open, route.Path) || fspath.Within(route.Path, open)
		})
	}
	p.Outside.Closed = canCloseSockets(p.Policy)
	for _, service := range catalog.ClosedServices {
		if p.Outside.Closed && !service.Nests {
			continue // the kernel's refusal tells the user more than a missing variable
		}
		sockets := service.Sockets(p.site(), listening)
		for _, route := range sockets {
			r.KnownSockets = append(r.KnownSockets, route.Path)
		}
		if !service.OpenWith(p.Presets) && !slices.ContainsFunc(sockets, isOpen) {
			p.leadAwayFrom(service, len(sockets) > 0)
		}
	}
	for _, binding := range catalog.Bindings {
		if !p.Outside.Closed {
			r.KnownSockets = append(r.KnownSockets, binding.DaemonSockets(p.Env)...)
		}
	}
	if socket := catalog.SessionBusSocket(p.Env); !slices.Contains(p.Presets, "dbus") && (socket == "" || !isOpen(fspath.Follow(socket))) {
		p.filterBus()
	}
	return nil
}

// namedSockets returns those that the caller and the config name.
func (p *planner) namedSockets() ([]string, error) {
	sockets := slices.Clone(p.Sockets)
	for _, entry := range p.source.Sockets {
		route := fspath.Follow(p.Env.Expand(entry.Path))
		if i := slices.IndexFunc(route.Links, p.Covers); i >= 0 {
			return nil, p.source.Blame(entry.Key, linkError(route.Links[i], "a writable place", route.Path))
		}
		if !fspath.IsMissing(route.Path) { // its server may not be running today
			sockets = append(sockets, route.Path)
		}
	}
	return sockets, nil
}

// canCloseSockets asks the backend about that one feature.
var canCloseSockets = func(p core.Policy) bool {
	if runtime.GOOS == "linux" {
		return linux.CanIsolateSockets()
	}
	p, err := p.Restrict(core.Restrictions{IsolateSockets: core.ModeAuto})
	if err != nil {
		return false
	}
	support, _ := Backend().Probe(p)
	return slices.Contains(support.Enforced, core.FeatureIsolateSockets)
}

// leadAwayFrom changes the variables by which clients would find a closed service.
func (p *planner) leadAwayFrom(service catalog.Service, isRunning bool) {
	reason := service.Name + " outside the run " + service.Does
	for _, name := range service.Variables {
		if p.Env.Get(name) != "" {
			p.Additions = append(p.Additions, Addition{Unset: name, Reason: reason})
		}
	}
	// An address that the user has set to a remote server is the network's affair.
	if address := p.Env.Get(service.Address); service.Address != "" && isRunning && (address == "" || strings.HasPrefix(address, "unix:")) {
		p.setVariables([]catalog.Variable{{Name: service.Address, Value: "unix://" + deadEnd + string(service.Preset), Reason: reason}})
	}
	p.Outside.OwnTmux = p.Outside.OwnTmux || service.Nests
}

// filterBus plans the proxy for the session bus, if there is one.
func (p *planner) filterBus() {
	if p.Outside.Bus = catalog.SessionBus(p.Env); p.Outside.Bus == "" {
		return
	}
	for _, dir := range p.Env.SearchPath() {
		// The proxy runs unconfined, so it must not be a program that a command could have written.
		path, err := exec.LookPath(filepath.Join(dir, "xdg-dbus-proxy"))
		if route := fspath.Follow(path); err == nil && !p.Covers(route.Path) && !slices.ContainsFunc(route.Links, p.Covers) {
			p.Outside.BusProxy = route.Path
			break
		}
	}
	if !p.Outside.Closed {
		p.setVariables([]catalog.Variable{{
			Name: catalog.BusVariable, Value: catalog.BusAddress(deadEnd + "dbus"), Reason: "the session bus is closed, but for the proxy's keyring and notifications",
		}})
	}
	if p.Outside.BusProxy == "" && runtime.GOOS == "linux" && catalog.NeedsKeyring(p.Binding.Name, p.Env) {
		p.notice("%s cannot reach a login in the keyring; install xdg-dbus-proxy, or open the whole session bus with --with dbus", p.Binding.Name)
	}
}

// WhyReachable says why a run under p could connect to the outside socket at the
// resolved path, on a machine with this support. It returns "" if it could not.
func WhyReachable(p core.Policy, support core.Support, path string) string {
	r := p.Restrictions()
	liesIn := func(dirs ...string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(dir, path) })
	}
	has := func(feature core.Feature) bool { return slices.Contains(support.Enforced, feature) }
	hiddenInTemp := has(core.FeaturePrivateTemp) && liesIn(fspath.Resolve("/tmp")) && !p.Covers(path) && liesIn(r.PrivateTempHidden...)
	switch {
	case liesIn(r.Sockets...):
		return "it is kept open"
	case has(core.FeatureIsolateSockets), has(core.FeatureCoverSockets) && liesIn(r.KnownSockets...), hiddenInTemp:
		return ""
	case r.IsolateSockets.On():
		return "this machine cannot close it"
	}
	return "sockets are not isolated"
}
