// Package darwin contains a command on macOS with Seatbelt, by running it
// through /usr/bin/sandbox-exec. On any other OS it refuses.
//
// This package has not yet been run on a Mac, so it proves itself where it
// runs: before the first launch in a process it tries the profile on files of
// its own, and refuses unless changes work inside the root and fail outside.
//
// It differs from Linux in these ways:
//
//   - Seatbelt judges a socket by its path. With sockets isolated, name the temp directory
//     too, or the command cannot reach its own. Mach services stay open.
//   - /dev/stdout and /dev/fd/N duplicate the descriptor. The file behind it is not
//     writable by its own name, but truncate(2) on /dev/fd/N, for N above 0, may reach it.
//   - If sandbox-exec itself fails, the status is its own, 65 or 71, and the command has
//     not run.
//   - macOS drops the variables DYLD_*. A command with an argv[0] of its own starts through
//     /bin/bash, which sets PWD and SHLVL.
//   - The log calls mkdir a create, truncate a write, and rename a remove or a create.
//
// testdata/profile.sb shows a whole profile, and where its rules come from.
package darwin

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/contain/contain/core"
)

// Backend is the Seatbelt [core.Backend]. The zero value is ready to use.
type Backend struct{}

var _ core.Backend = Backend{}

// Available reports whether Seatbelt passes the canary in this process.
func Available() bool { return system.prove() == nil }

// Probe runs the canary, and one more for each restriction of p, then checks
// that macOS accepts the profile. A gap is open only if its canary fails.
//
// Namespaces are ignored, and there is no private /tmp. With sockets isolated,
// the command can reach only those that p names, even among its own: name the
// directory in which it makes them.
func (Backend) Probe(p core.Policy) (core.Support, error) { return system.probe(p) }

// Wrap returns a command line that runs name with args inside p.
//
// The command gets name as its argv[0]. A bare name must be in this process's
// PATH, and is looked up again in the PATH that the command starts with. If it
// cannot be executed then, the exit status is 126 or 127, as from a shell.
// macOS drops DYLD_* variables on the way.
func (Backend) Wrap(p core.Policy, name string, args []string) (string, []string, error) {
	return system.wrap(p, "", name, args)
}

// A seatbelt launches commands through one sandbox-exec.
type seatbelt struct {
	goos    string
	program string

	mu     sync.Mutex
	proven bool
	held   []core.Feature // those whose canary has passed
}

// system is the only seatbelt outside tests, so nothing can swap the program.
var system = &seatbelt{goos: runtime.GOOS, program: "/usr/bin/sandbox-exec"}

// A profile that macOS rejects exits 65, which would pass for the command's own
// status. Only a large one can be rejected once the canary's was accepted.
const largeProfileBytes = 8 << 10

func (s *seatbelt) wrap(p core.Policy, tag, name string, args []string) (string, []string, error) {
	prof, _, err := s.prepare(p, tag)
	if err != nil {
		return "", nil, err
	}
	if _, err := core.LookPath(name); err != nil {
		return "", nil, err
	}
	if prof.size() > largeProfileBytes {
		if err := s.load(prof); err != nil {
			return "", nil, err
		}
	}
	return s.program, prof.argv(name, args...), nil
}

func (s *seatbelt) probe(p core.Policy) (core.Support, error) {
	prof, support, err := s.prepare(p, "")
	if s.goos == "darwin" {
		support.Mechanism, support.Grants = "seatbelt", ownGrants()
	}
	if err != nil {
		return support, err
	}
	return support, s.load(prof)
}

// prepare returns the profile for p, and what became of p's restrictions.
func (s *seatbelt) prepare(p core.Policy, tag string) (profile, core.Support, error) {
	if err := s.prove(); err != nil {
		return profile{}, core.Support{}, err
	}
	if err := p.Check(knownFeatures...); err != nil {
		return profile{}, core.Support{}, err
	}
	support, err := s.tryRestrictions(p)
	if err != nil {
		return profile{}, support, err
	}
	prof, err := profileFor(boundaryOf(p, support.Enforced), tag)
	return prof, support, err
}

// prove remembers only success: a full disk or a slow machine may pass.
func (s *seatbelt) prove() error {
	if s.goos != "darwin" {
		return fmt.Errorf("%w: Seatbelt needs macOS, and this is %s", core.ErrContainmentUnavailable, s.goos)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.proven {
		if err := s.canary(); err != nil {
			return fmt.Errorf("%w: %w", core.ErrContainmentUnavailable, err)
		}
		s.proven = true
	}
	return nil
}

func (s *seatbelt) load(prof profile) error {
	if _, err := s.script(prof, ":"); err != nil {
		return fmt.Errorf("%w: macOS rejects the profile: %w; try fewer or shorter write paths", core.ErrContainmentUnavailable, err)
	}
	return nil
}
