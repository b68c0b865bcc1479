package main

import (
	"os/exec"
	"slices"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
)

// A starter is cmd.Start, or something in its place.
type starter func(*exec.Cmd) error

var bare starter = (*exec.Cmd).Start

func inside(policy core.Policy) starter {
	return func(cmd *exec.Cmd) error { return linux.Start(policy, cmd, linux.Options{}) }
}

func guarded(root string) starter { return inside(must(core.NewPolicy(root))) }

func inNamespaces(root string) starter {
	return inside(must(must(core.NewPolicy(root)).Restrict(core.Restrictions{Namespaces: core.ModeRequire})))
}

// bubblewrap gives the nearest boundary that it can: all is read-only but root.
func bubblewrap(root string) starter {
	program := must(exec.LookPath("bwrap"))
	return func(cmd *exec.Cmd) error {
		cmd.Args = slices.Concat([]string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", root, root, cmd.Path}, cmd.Args[1:])
		cmd.Path = program
		return cmd.Start()
	}
}

func (start starter) time(cmd *exec.Cmd) time.Duration {
	begin := time.Now()
	check(start(cmd))
	check(cmd.Wait())
	return time.Since(begin)
}

func (l *lab) launch(start starter, dir string, argv ...string) trial {
	return func() time.Duration { return start.time(l.command(dir, argv...)) }
}
