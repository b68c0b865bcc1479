package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/tools/internal/term"
)

// maxDepth bounds the runs that look for directories which need only exist.
const maxDepth = 3

// narrow drops from n whatever the command succeeds without. last is the run
// that succeeded with n; the result's is the latest that did.
func (s *session) narrow(ctx context.Context, n needs, last outcome) (needs, outcome, error) {
	// Without a grant some providers hang, so do not wait much longer than success took.
	timeout := min(s.Timeout, (3*last.took + 10*time.Second).Round(time.Second))
	try := func(trial needs) (outcome, error) {
		out, err := s.run(ctx, trial, timeout)
		if out.ok {
			n, last = trial, out
		}
		return out, err
	}

	granted := n.write
	aside, err := s.setAside(granted)
	for _, dir := range granted {
		if err == nil {
			term.Say("trying without %s", s.show(dir))
			err = s.dropGrant(dir, n, aside, try)
		}
	}
	if err = errors.Join(err, aside.restore()); err != nil {
		return n, outcome{}, err
	}

	s.tidy(n)
	for _, dir := range slices.Backward(n.create) {
		trial := needs{n.write, without(n.create, dir)}
		if leadsTo(dir, slices.Concat(trial.write, trial.create)) {
			n = trial
		} else if s.isShared(dir) && os.Remove(dir) == nil {
			term.Say("trying without creating %s", s.show(dir))
			if _, err := try(trial); err != nil {
				return n, outcome{}, err
			}
		}
	}
	return n, last, nil
}

// dropGrant tries n without dir, and then with the directories in it that the
// command failed to make created beforehand.
func (s *session) dropGrant(dir string, n needs, aside stash, try func(needs) (outcome, error)) error {
	trial := needs{without(n.write, dir), slices.Clone(n.create)}
	for depth := 0; ; depth++ {
		if err := aside.clear(); err != nil {
			return err
		}
		out, err := try(trial)
		if err != nil || out.ok || depth == maxDepth {
			return err
		}
		before := len(trial.create)
		for _, g := range out.Groups {
			if g.Op == core.OpMkdir && within(dir, g.Path) && !slices.Contains(trial.create, g.Path) {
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

// A stash lists directories that this session made and has moved aside. State
// left by an earlier round would hide what a first run needs.
type stash []string

func asideName(dir string) string { return fmt.Sprintf("%s.contain-learn-%d", dir, os.Getpid()) }

func (s *session) setAside(dirs []string) (aside stash, err error) {
	for _, dir := range dirs {
		if !slices.Contains(s.made, dir) {
			continue
		}
		if err := os.Rename(dir, asideName(dir)); err != nil {
			return aside, err
		}
		aside = append(aside, dir)
	}
	return aside, nil
}

// clear removes what a trial left in place of the directories.
func (aside stash) clear() error {
	for _, dir := range aside {
		if err := os.RemoveAll(dir); err != nil {
			return fmt.Errorf("cannot clear %q after a trial: %w; its earlier contents are in %q", dir, err, asideName(dir))
		}
	}
	return nil
}

func (aside stash) restore() error {
	err := aside.clear()
	for _, dir := range aside {
		err = errors.Join(err, os.Rename(asideName(dir), dir))
	}
	return err
}
