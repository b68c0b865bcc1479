// Package learn finds the paths that a command needs, by running it contained.
package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/explain"
	"github.com/contain/contain/tools/internal/term"
)

// ErrNotLearned means that the command never succeeded.
var ErrNotLearned = errors.New("the command did not succeed")

// A Job says what to learn.
type Job struct {
	Command *exec.Cmd        // a template: Path, Args and Err
	Options ralphint.Options // with a ContainmentRoot; its binding's paths are kept
	Rounds  int              // the most runs before the first success
	Timeout time.Duration    // for one run
	Consent func(ctx context.Context, question string) bool
}

// needs is what a run is given beyond the job's own options.
type needs struct{ write, create []string }

type session struct {
	Job
	places
	base     needs    // from the binding
	declined []string // proposals that were turned down
	made     []string // directories that were missing, parents first
}

// Run returns the config block with which the command succeeds. It reports its
// progress on stderr.
func Run(ctx context.Context, job Job) (string, error) {
	s := &session{Job: job}
	plan, err := ralphint.NewPlan(job.Command, job.Options)
	if err != nil {
		return "", err
	}
	if s.places, err = findPlaces(); err != nil {
		return "", err
	}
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

	found, last, err := s.widen(ctx)
	if err == nil {
		found, last, err = s.narrow(ctx, found, last)
	}
	if err != nil {
		found = needs{}
	}
	s.tidy(found)
	if total := last.Total(); total > 0 && ctx.Err() == nil {
		term.Say("not proposed, and still refused: %s", term.Count(total, "change"))
		last.Print(os.Stderr, term.PaletteFor(os.Stderr))
	}
	if err != nil {
		return "", err
	}
	return s.block(found)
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
		if !s.extend(ctx, &n, out.Report) {
			if ctx.Err() != nil {
				return n, out, context.Cause(ctx)
			}
			return n, out, fmt.Errorf("%w, and nothing is left to propose; check that it works without contain, "+
				"and pass --write or --with for any refused change that it should make", ErrNotLearned)
		}
	}
}

// extend adds to n what the refusals call for, and reports whether it added anything.
func (s *session) extend(ctx context.Context, n *needs, report explain.Report) bool {
	var own, others, shared []string
	for _, g := range report.Groups {
		info, err := os.Stat(g.Path)
		isDir := g.Op == core.OpMkdir || err == nil && info.IsDir()
		// The command's own directory is known by name, even behind a symlink.
		named := s.named(s.Options.Binding.Name)
		i := slices.IndexFunc(named, func(dir string) bool { return within(resolve(dir), g.Path) && (isDir || resolve(dir) != g.Path) })
		switch dir := s.stateDir(g.Path, isDir); {
		case g.Op == core.OpMount:
		case g.Op == core.OpMkdir && s.isShared(g.Path):
			shared = append(shared, g.Path)
		case i >= 0 && s.allowed(resolve(named[i])):
			own = append(own, resolve(named[i]))
		case dir != "":
			others = append(others, dir)
		}
	}
	added := false
	for _, dir := range shared {
		// A refused mkdir of ~/.local hides what was wanted beneath it.
		if !slices.Contains(n.create, dir) {
			term.Say("creating %s, without a grant", s.show(dir))
			n.create, added = append(n.create, dir), true
		}
	}
	// Another application's directory is the last resort.
	if added = s.propose(ctx, n, own) || added; added {
		return true
	}
	return s.propose(ctx, n, others)
}

func (s *session) propose(ctx context.Context, n *needs, dirs []string) (added bool) {
	for _, dir := range dirs {
		if slices.Contains(n.write, dir) || slices.Contains(s.base.write, dir) || slices.Contains(s.declined, dir) || ctx.Err() != nil {
			continue
		}
		if s.Consent(ctx, "allow changes in "+s.show(dir)+"?") {
			n.write, added = append(n.write, dir), true
		} else {
			s.declined = append(s.declined, dir)
		}
	}
	return added
}

// show quotes path for a message, leaving ~ as a shell would want it.
func (s *session) show(path string) string {
	if rest, ok := strings.CutPrefix(s.short(path), "~/"); ok {
		return "~/" + term.Quote(rest)
	}
	return term.Quote(path)
}

// noteMissing records dir and its parents as ours, if they do not exist yet.
func (s *session) noteMissing(dir string) {
	if _, err := os.Lstat(dir); errors.Is(err, os.ErrNotExist) && !slices.Contains(s.made, dir) {
		s.noteMissing(filepath.Dir(dir))
		s.made = append(s.made, dir)
	}
}

// tidy removes the empty directories that we made and n does not need.
func (s *session) tidy(n needs) {
	kept := slices.Concat(n.write, n.create)
	for _, dir := range slices.Backward(s.made) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && !leadsTo(dir, kept) {
			_ = os.Remove(dir) // fails on a directory that holds anything
		}
	}
}

// leadsTo reports whether dir is one of paths or lies above one.
func leadsTo(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(dir, path) })
}
