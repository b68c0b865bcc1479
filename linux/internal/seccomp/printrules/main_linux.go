// Command printrules prints the table of syscalls as JSON. The filter's generator
// is in another module and cannot import the table, so it runs this.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/contain/contain/linux/internal/seccomp"
)

// A group is one part of the filter.
type group struct {
	Name              string
	Guarded           bool // 32-bit calls are refused, not let through
	RefusesUnreviewed bool
	Rules             []seccomp.Rule
}

func main() {
	// The first part that matches a call decides it, so refusals come before watching.
	groups := []group{
		newGroup("Metadata", seccomp.Metadata),
		newGroup("Truncate", seccomp.Truncate),
		newGroup("Mounts", seccomp.Mounts),
		newGroup("ProcessSets", seccomp.ProcessSets),
		newGroup("Processes", seccomp.Processes),
		newGroup("Watch", seccomp.Watch),
		newGroup("WatchMetadata", seccomp.WatchMetadata),
	}
	err := json.NewEncoder(os.Stdout).Encode(map[string]any{"LastReviewed": seccomp.LastReviewed, "Groups": groups})
	if err != nil {
		log.Fatal(err)
	}
}

func newGroup(name string, traps seccomp.Traps) group {
	g := group{
		Name:              name,
		Guarded:           traps&(seccomp.Watched|seccomp.Processes) == 0,
		RefusesUnreviewed: traps&(seccomp.Metadata|seccomp.Mounts) != 0,
	}
	for _, rule := range seccomp.Rules() {
		if rule.Groups&traps != 0 {
			g.Rules = append(g.Rules, rule)
		}
	}
	return g
}
