package launch

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
	"github.com/contain/contain/internal/environ"
)

// adaptToSeatbelt gives a run what ordinary work needs on macOS alone.
func (r *run) adaptToSeatbelt(e *environ.Env) (err error) {
	if err := shimMktemp(e, r.scratch.Dir); err != nil {
		return err
	}
	// Seatbelt knows a socket by its path, so the run's own need a place that is named.
	restrictions := r.policy.Restrictions()
	if restrictions.IsolateSockets.On() {
		restrictions.Sockets = append(restrictions.Sockets, r.scratch.Dir)
		r.policy, err = r.policy.Restrict(restrictions)
	}
	return err
}

// wrapInSeatbelt rewrites cmd so that it runs inside p. Call ended after the command:
// it delivers the refusals to watch, which may be nil.
func wrapInSeatbelt(p core.Policy, cmd *exec.Cmd, watch func(core.Refusal)) (ended func() error, err error) {
	wrap, ended := darwin.Backend{}.Wrap, func() error { return nil }
	if watch != nil {
		watcher := new(darwin.Watcher)
		wrap, ended = watcher.Wrap, func() error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			defer cancel()
			return watcher.Refusals(ctx, watch)
		}
	}
	line := commandLine(cmd)
	name, args, err := wrap(p, line[0], line[1:])
	if err != nil {
		return nil, err
	}
	cmd.Path, cmd.Args = name, append([]string{name}, args...)
	return ended, nil
}

// commandLine returns a line that runs cmd.Path with cmd.Args. In a line, one word
// both finds the program and is its argv[0], where an exec.Cmd has two fields.
func commandLine(cmd *exec.Cmd) []string {
	if len(cmd.Args) == 0 {
		return []string{cmd.Path}
	}
	name := cmd.Args[0]
	if name == cmd.Path || findsProgram(name, cmd) {
		return cmd.Args
	}
	// With -p, bash reads no start-up file that the environment names.
	return slices.Concat([]string{"/bin/bash", "-p", "-c", `exec -a "$0" -- "$@"`, name, cmd.Path}, cmd.Args[1:])
}

// findsProgram reports whether name leads to cmd's program in both the places
// where it is looked up: here by the backend, and then in the command's PATH.
func findsProgram(name string, cmd *exec.Cmd) bool {
	if filepath.Base(name) != name {
		return false
	}
	own, err := exec.LookPath(name)
	if err != nil || own != cmd.Path {
		return false
	}
	// The script in front of Apple's mktemp stands for it.
	return cmd.Path == appleMktemp || findProgram(environ.Of(cmd), name) == cmd.Path
}
