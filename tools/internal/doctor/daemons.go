package doctor

import (
	"os"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Daemon is the socket of a provider's server, which runs outside any boundary.
type Daemon struct {
	Provider  string `json:"provider"`
	Socket    string `json:"socket"`
	Listening bool   `json:"listening"` // false if the kernel lists no such socket, so it may be a leftover
	Reachable bool   `json:"reachable"` // by the run that the flags describe
}

// findDaemons connects to nothing, since a daemon might take that for a client.
func findDaemons(bindings []catalog.Binding, env environ.Env, p core.Policy, enforced []core.Feature) (daemons []Daemon) {
	bound, err := os.ReadFile("/proc/net/unix")
	cannotTell := err != nil
	for _, binding := range bindings {
		for _, socket := range binding.DaemonSockets(env) {
			daemons = append(daemons, Daemon{
				Provider:  binding.Name,
				Socket:    socket,
				Listening: cannotTell || strings.Contains(string(bound), " "+socket+"\n"),
				Reachable: isReachable(socket, p, enforced),
			})
		}
	}
	return daemons
}

func isReachable(socket string, p core.Policy, enforced []core.Feature) bool {
	liesIn := func(dirs ...string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(dir, socket) })
	}
	r := p.Restrictions()
	switch {
	case liesIn(r.Sockets...):
		return true
	case slices.Contains(enforced, core.FeatureIsolateSockets):
		return false
	}
	inPrivateTemp := slices.Contains(enforced, core.FeaturePrivateTemp) && liesIn(fspath.Resolve("/tmp")) && !p.Covers(socket)
	return !inPrivateTemp || !liesIn(r.PrivateTempHidden...)
}
