package learn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

const asideMark = ".contain-learn-"

// A stash lists directories that this search made and has moved aside. State
// left by an earlier round would hide what a first run needs.
type stash []string

func asideName(dir string) string { return dir + asideMark + strconv.Itoa(os.Getpid()) }

func (s *session) setAside(dirs []string) (aside stash, err error) {
	for _, dir := range dirs {
		if !slices.Contains(s.made, dir) {
			continue
		}
		term.Say("setting %s aside as %s; what is written in its place during the trials is deleted", s.show(dir), s.show(asideName(dir)))
		if err := os.Rename(dir, asideName(dir)); err != nil {
			return aside, err
		}
		aside = append(aside, dir)
	}
	return aside, nil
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

// clear removes what a trial left in place of the directories.
func (aside stash) clear() error {
	for _, dir := range aside {
		if err := fspath.RemoveAll(dir); err != nil {
			return fmt.Errorf("cannot clear %q after a trial: %w", dir, err)
		}
	}
	return nil
}

// restore puts back as many of the directories as it can.
func (aside stash) restore() error {
	var failures []string
	for _, dir := range aside {
		err := fspath.RemoveAll(dir)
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
