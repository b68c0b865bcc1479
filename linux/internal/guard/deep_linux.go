package guard

import (
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/thread"
)

// holdsDeepFile decides on a file whose path is too long for the kernel to print.
// It asks Landlock: a thread that may open files only within the scope tries to
// open this one, or else the directory that holds it.
func (s *Scope) holdsDeepFile(c *caller.Caller, target caller.Location) bool {
	witnesses := []int{target.File}
	if dir, found := directoryOf(c, target); found {
		witnesses = append(witnesses, dir)
	}

	const opening = landlock.ReadFile | landlock.ReadDir | landlock.WriteFile // every way that reopen tries
	rules, err := landlock.NewRuleset(opening)
	if err != nil {
		return false
	}
	defer rules.Close()
	for _, g := range s.byID {
		if !g.info.IsDir() {
			continue
		}
		if err := rules.Allow(g.fd, opening); err != nil {
			return false
		}
	}

	inside := false
	thread.Run(func() {
		errno := rules.Restrict()
		if errno != 0 {
			return
		}
		for _, witness := range witnesses {
			_, err := reopen(c, witness)
			if err == nil {
				inside = true
			}
		}
	})
	return inside
}

// directoryOf pins the directory that holds a file that was found by name.
func directoryOf(c *caller.Caller, target caller.Location) (dir int, found bool) {
	if target.Name.Path == "" {
		return -1, false
	}
	entry, err := c.Walk(target.Name)
	// An entry named ".." lies above its directory, not in it.
	if err != nil || entry.Base == ".." {
		return -1, false
	}
	// This second walk may have led elsewhere, so the entry must be the pinned file.
	holdsTarget := caller.InfoAt(entry.Dir, entry.Base).SameFile(caller.InfoOf(target.File))
	return entry.Dir, holdsTarget
}
