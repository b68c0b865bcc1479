package linux

import (
	"fmt"
	"os"
	"strings"

	"github.com/contain/contain/core"
)

// An invocation is the helper's command line, after the sentinel. Every flag
// takes a value, so no path can be mistaken for a flag.
type invocation struct {
	root    string
	writes  []string
	gaps    []core.Gap
	program string // if empty, command[0] is looked up
	command []string

	// The too-broad rule protects HOME and TMPDIR. A host may point both into the
	// checkout for the command, so it passes its own values along.
	home, tmpdir *string
}

func newInvocation(p core.Policy, program string, command []string) invocation {
	home, tmpdir := os.Getenv("HOME"), os.Getenv("TMPDIR")
	inv := invocation{root: p.Root(), gaps: p.AcceptedGaps(), program: program, command: command, home: &home, tmpdir: &tmpdir}
	for _, g := range p.Grants()[1:] {
		inv.writes = append(inv.writes, g.Path)
	}
	return inv
}

func (inv invocation) encode() []string {
	args := []string{"--root", inv.root}
	for _, path := range inv.writes {
		args = append(args, "--write", path)
	}
	for _, gap := range inv.gaps {
		args = append(args, "--accept-gap", string(gap))
	}
	if inv.home != nil {
		args = append(args, "--home", *inv.home)
	}
	if inv.tmpdir != nil {
		args = append(args, "--tmpdir", *inv.tmpdir)
	}
	if inv.program != "" {
		args = append(args, "--program", inv.program)
	}
	return append(append(args, "--"), inv.command...)
}

func decodeInvocation(args []string) (invocation, error) {
	malformed := func(format string, a ...any) (invocation, error) {
		return invocation{}, fmt.Errorf("malformed helper arguments: %w; see contain-helper --help", fmt.Errorf(format, a...))
	}
	var inv invocation
	seen := map[string]bool{}
	for len(args) > 0 && args[0] != "--" {
		flag, value, joined := strings.Cut(args[0], "=")
		if !strings.HasPrefix(flag, "-") {
			return malformed("%q comes before --", args[0])
		}
		if args = args[1:]; !joined && len(args) > 0 {
			value, args, joined = args[0], args[1:], true
		}
		repeatable := false
		switch flag {
		case "--root":
			inv.root = value
		case "--write":
			inv.writes, repeatable = append(inv.writes, value), true
		case "--accept-gap":
			inv.gaps, repeatable = append(inv.gaps, core.Gap(value)), true
		case "--home":
			inv.home = &value
		case "--tmpdir":
			inv.tmpdir = &value
		case "--program":
			inv.program = value
		default:
			return malformed("unknown flag %q", flag)
		}
		if !joined {
			return malformed("%s needs a value", flag)
		}
		if seen[flag] && !repeatable {
			return malformed("%s is given twice", flag)
		}
		seen[flag] = true
	}
	if !seen["--root"] {
		return malformed("--root is missing")
	}
	if len(args) < 2 {
		return malformed("%w", core.ErrNoCommand)
	}
	inv.command = args[1:]
	return inv, nil
}

// policy checks the paths as any caller's would be. It changes the environment.
func (inv invocation) policy() (core.Policy, error) {
	for name, value := range map[string]*string{"HOME": inv.home, "TMPDIR": inv.tmpdir} {
		if value != nil {
			if err := os.Setenv(name, *value); err != nil {
				return core.Policy{}, err
			}
		}
	}
	grants := make([]core.Grant, len(inv.writes))
	for i, path := range inv.writes {
		grants[i].Path = path
	}
	p, err := core.NewPolicy(inv.root, grants...)
	if err != nil {
		return p, err
	}
	return p.Accept(inv.gaps...)
}
