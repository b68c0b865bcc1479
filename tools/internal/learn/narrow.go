package learn

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// maxDepth bounds the runs that look for directories which need only exist.
const maxDepth = 3

// narrow drops from n whatever the command succeeds without. last is the run
// that succeeded with n; the result's is the latest that did.
func (s *session) narrow(ctx context.Context, n needs, last outcome) (needs, outcome, error) {
	// Without a grant some providers hang, so do not wait much longer than success took.
	timeout := min(s.Timeout, (3*last.took + 10*time.Second).Round(time.Second))
	// try adopts a trial that succeeds, if it proves anything.
	try := func(trial needs, proves func(outcome) bool) (outcome, error) {
		made := len(s.made)
		out, err := s.run(ctx, trial, timeout)
		if out.ok && proves(out) {
			n, last = trial, out
		} else {
			s.unmake(made) // a lock directory left behind would fail every later run
		}
		return out, err
	}

	granted := n.write
	err := s.setAside(granted)
	for _, dir := range granted {
		if err == nil {
			term.Say("trying without %s", s.show(dir))
			proves := s.proofFor(dir)
			err = s.dropGrant(dir, n, func(trial needs) (outcome, error) { return try(trial, proves) })
		}
	}
	// Where the directories are matters more than why the trials ended.
	if err = cmp.Or(s.aside.restore(), err); err != nil {
		return n, outcome{}, err
	}

	s.tidy(n)
	for _, dir := range slices.Backward(n.create) {
		trial := needs{write: n.write, create: without(n.create, dir)}
		if leadsTo(dir, slices.Concat(trial.write, trial.create)) {
			n = trial
		} else if s.layout.IsShared(dir) && os.Remove(dir) == nil {
			term.Say("trying without creating %s", s.show(dir))
			if _, err := try(trial, always); err != nil {
				return n, outcome{}, err
			}
		}
	}
	return n, last, nil
}

func always(outcome) bool { return true }

// proofFor returns the test of whether success without dir shows it needless. A
// directory that existed is never set aside, so it keeps what earlier rounds wrote.
func (s *session) proofFor(dir string) func(outcome) bool {
	before, existed := s.before[dir]
	if !existed {
		return always
	}
	now := takeSnapshot(dir)
	return func(out outcome) bool {
		proven := before.hidesNothing(now, out.Summary)
		if !proven {
			term.Say("keeping %s: the trial may have passed only on what earlier rounds wrote there", s.show(dir))
		}
		return proven
	}
}

// dropGrant tries n without dir, and then with the directories in it that the
// command failed to make created beforehand.
func (s *session) dropGrant(dir string, n needs, try func(needs) (outcome, error)) error {
	trial := needs{write: without(n.write, dir), create: slices.Clone(n.create)}
	for depth := 0; ; depth++ {
		if err := s.aside.clear(); err != nil {
			return err
		}
		out, err := try(trial)
		if err != nil || out.ok || depth == maxDepth {
			return err
		}
		before := len(trial.create)
		for _, g := range out.Groups {
			if g.Op == core.OpMkdir && fspath.Within(dir, g.Path) && !slices.Contains(trial.create, g.Path) {
				trial.create = append(trial.create, g.Path)
			}
		}
		if len(trial.create) == before {
			return nil
		}
		term.Say("trying again with %s created, but not granted", s.show(trial.create[len(trial.create)-1]))
	}
}

func without(paths []string, path string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == path })
}
