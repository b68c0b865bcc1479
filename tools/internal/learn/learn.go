// Package learn finds the paths that a command needs, by running it contained.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
)

// ErrNotLearned means that the command never succeeded.
var ErrNotLearned = errors.New("the command did not succeed")

// A Job says what to learn.
type Job struct {
	Command *exec.Cmd        // a template: Path, Args and Err
	Options ralphint.Options // with a ContainmentRoot; its binding's paths are kept
	Rounds  int              // the most runs before the first success
	Timeout time.Duration    // for one run

	// Ask gets consent for one grant. Nil accepts each that is not behind a symlink.
	Ask func(ctx context.Context, question string) bool
}

// needs is what a run is given beyond the job's own options.
type needs struct{ write, create []string }

type session struct {
	Job
	layout   catalog.HomeLayout
	base     needs    // from the binding
	accepted []string // proposals
	declined []string
	before   map[string]snapshot // the accepted directories that existed already
	made     []string            // directories that were missing, parents first
	aside    stash
}

// Run returns the config block with which the command succeeds, or "" if it
// needs nothing new. It reports its progress on stderr.
func Run(ctx context.Context, job Job) (string, error) {
	s := &session{Job: job, before: map[string]snapshot{}}
	plan, err := ralphint.NewPlan(job.Command, job.Options)
	if err != nil {
		return "", err
	}
	s.layout = catalog.NewHomeLayout(environ.Own())
	for _, g := range append(plan.Policy.Grants(), plan.Missing...) {
		if g.Origin == core.OriginBinding {
			s.base.write = append(s.base.write, g.Path)
		}
	}
	s.base.create = plan.Directories
	for _, notice := range plan.Notices {
		term.Say("%s", notice)
	}
	term.Say("%s will run several times, always contained, for at most %v each; what it does in the checkout is repeated",
		term.Quote(job.Command.Args[0]), job.Timeout)
	s.reportOldStashes()

	found, last, err := s.widen(ctx)
	if err == nil {
		found, last, err = s.narrow(ctx, found, last)
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		found = needs{}
	}
	s.tidy(found)
	s.keepLeftovers()
	if ctx.Err() == nil {
		s.listRefused(last.Summary)
	}
	if err != nil {
		return "", err
	}
	if len(found.write) == 0 {
		s.reportNoGrant(last)
		if len(found.create) == 0 {
			term.Say("there is nothing to add to the config")
			return "", nil
		}
	}
	return s.block(found), nil
}

// widen runs the command, granting more each time, until it succeeds.
func (s *session) widen(ctx context.Context) (needs, outcome, error) {
	var n needs
	for round := 1; ; round++ {
		term.Say("round %d", round)
		out, err := s.run(ctx, n, s.Timeout)
		if err != nil || out.ok {
			return n, out, err
		}
		if round == s.Rounds {
			return n, out, fmt.Errorf("%w in %s; allow more with --rounds", ErrNotLearned, term.Count(round, "round"))
		}
		if !s.extend(ctx, &n, out.leads) {
			if ctx.Err() != nil {
				return n, out, context.Cause(ctx)
			}
			return n, out, fmt.Errorf("%w, and nothing is left to propose; check that it works without contain, "+
				"and pass --write or --with for any refused change that it should make", ErrNotLearned)
		}
	}
}

// show quotes path for a message, leaving ~ as a shell would want it.
func (s *session) show(path string) string {
	if rest, ok := strings.CutPrefix(fspath.Shorten(s.layout.Home, path), "~/"); ok {
		return "~/" + term.Quote(rest)
	}
	return term.Quote(path)
}
