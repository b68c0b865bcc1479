package doctor

import (
	"os"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/plan"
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
				Reachable: plan.WhyReachable(p, core.Support{Enforced: enforced}, socket) != "",
			})
		}
	}
	return daemons
}
