package learn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
)

const asideMark = ".contain-learn-"

// A stash holds directories that this search made and has moved aside. State
// left by an earlier round would hide what a first run needs.
type stash struct {
	dirs []string
	// leftovers are the new paths of what appeared in their places. That is mostly a
	// trial's, but the user may have started the program meanwhile.
	leftovers []string
}

func asideName(dir string) string { return dir + asideMark + strconv.Itoa(os.Getpid()) }

func (s *session) setAside(dirs []string) error {
	for _, dir := range dirs {
		if !slices.Contains(s.made, dir) {
			continue
		}
		term.Say("setting %s aside as %s for the trials", s.show(dir), s.show(asideName(dir)))
		if err := os.Rename(dir, asideName(dir)); err != nil {
			return err
		}
		s.aside.dirs = append(s.aside.dirs, dir)
	}
	return nil
}

// reportOldStashes names what a killed search could not put back.
func (s *session) reportOldStashes() {
	for _, parent := range slices.Compact(slices.Sorted(slices.Values(append([]string{s.layout.Home}, s.layout.Shared...)))) {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if name, _, found := strings.Cut(entry.Name(), asideMark); found {
				term.Say("another learn set %s aside; unless it is still running, move that back to %s, or delete it",
					s.show(filepath.Join(parent, entry.Name())), s.show(filepath.Join(parent, name)))
			}
		}
	}
}

// clear frees the places of the directories.
func (aside *stash) clear() error {
	for _, dir := range aside.dirs {
		if err := aside.vacate(dir); err != nil {
			return fmt.Errorf("cannot clear %q after a trial: %w", dir, err)
		}
	}
	return nil
}

func (aside *stash) vacate(dir string) error {
	leftover := fmt.Sprint(asideName(dir), "-", len(aside.leftovers)+1)
	err := os.Rename(dir, leftover)
	if err == nil {
		aside.leftovers = append(aside.leftovers, leftover)
	} else if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// keepLeftovers moves the stash's leftovers to the temp files, which are kept for some days.
func (s *session) keepLeftovers() {
	if len(s.aside.leftovers) == 0 {
		return
	}
	space, err := scratch.InState(environ.Own())
	for _, leftover := range s.aside.leftovers {
		name := strings.Replace(filepath.Base(leftover), asideMark, ".", 1)
		if err != nil || os.Rename(leftover, filepath.Join(space.Dir, name)) != nil {
			term.Say("%s was written during the trials; delete it if you do not need it", s.show(leftover))
		}
	}
	for _, notice := range scratch.Finish(space) {
		term.Say("in the place of the directories that were set aside, %s", notice)
	}
}

// restore puts back as many of the directories as it can.
func (aside *stash) restore() error {
	var failures []string
	for _, dir := range aside.dirs {
		err := aside.vacate(dir)
		if err == nil {
			err = os.Rename(asideName(dir), dir)
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("cannot put %q back: %v; replace it with %q yourself", dir, err, asideName(dir)))
		}
	}
	if failures != nil {
		return errors.New(strings.Join(failures, "; "))
	}
	return nil
}
