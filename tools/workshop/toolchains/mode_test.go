//go:build toolchains && linux

package toolchains

import (
	"flag"
	"slices"
	"strings"
)

// A mode is a way to run a job.
type mode struct {
	name    string
	wrapper []string
}

var (
	bare  = mode{name: "bare"}
	guard = mode{name: "guard", wrapper: []string{"contain", "dev", "--namespaces", "off"}}
	layer = mode{name: "namespaces", wrapper: []string{"contain", "dev", "--namespaces", "require"}}

	// strict gets only the job's own presets.
	strict = mode{name: "strict", wrapper: []string{"contain", "run"}}
)

var (
	onlyModes = flag.String("modes", "guard,namespaces,strict", "the contained modes to run")
	explain   = flag.Bool("explain", false, "run with --explain, and log what it says")
)

func (m mode) isBare() bool { return len(m.wrapper) == 0 }

func (m mode) selected() bool {
	return m.isBare() || slices.Contains(strings.Split(*onlyModes, ","), m.name)
}

// command returns the command line that runs a script in this mode.
func (m mode) command(script string, flags ...string) []string {
	if m.isBare() {
		return bash(script)
	}
	if *explain {
		flags = append(flags, "--explain")
	}
	return slices.Concat(m.wrapper, flags, []string{"--"}, bash(script))
}

// prefix is the mode's wrapper, for use in a script.
func (m mode) prefix() string { return strings.Join(m.wrapper, " ") + " --" }

func selectedModes(modes ...mode) []mode {
	return slices.DeleteFunc(modes, func(m mode) bool { return !m.selected() })
}
