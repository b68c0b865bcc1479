package snapshot

import (
	"errors"
	"slices"
	"sync"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/scratch"
)

// errOtherCheckout marks a worktree that lies inside its bare repository.
var errOtherCheckout = errors.New("a checkout of its own")

// contents records the entries of a directory.
func (s *scanner) contents(at *place, earlierStates []Entry) ([]Entry, error) {
	names, err := sortedNames(at.dir)
	if err != nil {
		return nil, err
	}
	if at.inGitDir && at.checkout == "" && hasName(names, ".git") {
		return nil, errOtherCheckout
	}
	earlier := s.listEarlier(earlierStates)
	if LooksLikeGitDir(func(name string) bool { return hasName(names, name) }) {
		at.inGitDir, at.rules = true, nil
	}
	if at.inGitDir {
		return s.gitContents(at, names, earlier)
	}
	at.rules = at.rules.enter(at, names, s.GlobalIgnore)
	if at.path == at.checkout {
		names = slices.DeleteFunc(names, func(name string) bool { return name == scratch.StateDir })
	}
	return s.entries(at, names, earlier), nil
}

func sortedNames(dir nofollow.Dir) ([]string, error) {
	names, err := dir.Names()
	slices.Sort(names)
	return slices.Compact(names), err // a name can come twice while it is being renamed
}

func hasName(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// entries records the named entries of at, its directories in parallel.
func (s *scanner) entries(at *place, names []string, earlier [][]Entry) []Entry {
	entries := make([]Entry, len(names))
	var running sync.WaitGroup
	states := make([]Entry, len(earlier))
	for i, name := range names {
		if s.ctx.Err() != nil {
			break
		}
		stat, err := at.dir.Stat(name)
		if err != nil {
			entries[i] = failed(Entry{Name: name, Type: nofollow.Special}, err)
			continue
		}
		if stat.Type == nofollow.Directory && s.takeSlot() {
			running.Go(func() {
				entries[i] = s.entry(at, name, stat, named(earlier, name))
				<-s.slots
			})
			continue
		}
		for j, listing := range earlier {
			states[j] = Named(listing, name)
		}
		entries[i] = s.entry(at, name, stat, states)
	}
	running.Wait()
	return entries
}

func (s *scanner) takeSlot() bool {
	select {
	case s.slots <- struct{}{}:
		return true
	default:
		return false
	}
}
