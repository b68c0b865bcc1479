package snapshot

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/nofollow"
)

func (s *scanner) directory(parent *place, e Entry, device uint64, earlier []Entry) Entry {
	at := *parent
	at.path, at.device, at.holdsArea = filepath.Join(parent.path, e.Name), device, false
	at.inGitDir = parent.inGitDir || e.Name == ".git"
	if at.changed, _ = parent.changed.at(e.Name); at.changed != nil && earlier[0].Inode != e.Inode {
		at.changed = nil
	}
	if !parent.holdsArea && !at.inGitDir && !at.inData {
		e = s.leaveOut(at.path, e, earlier)
	}
	if e.Unsaved != Saved && e.Unsaved != Rebuildable {
		return e
	}
	return s.unlocked(parent.dir, e, earlier, func() Entry {
		var err error
		at.dir, err = parent.dir.OpenDir(e.Name)
		if err != nil {
			return failed(e, err)
		}
		defer at.dir.Close()
		if e.Has(Mounted) {
			at.fileSystem = at.dir.FileSystem()
		}
		var listings [][]Entry
		if e.Unsaved == Saved {
			e = e.withAttributes(at.dir)
			listings = s.listEarlier(earlier)
			if s.Entering != nil {
				s.Entering(at.path)
			}
		}
		if entries, isDone := s.changedEntries(&at, listings); isDone {
			return s.putListing(e, entries, earlier, listings)
		}
		names, err := sortedNames(at.dir)
		switch {
		case err != nil:
			return failed(e, err)
		case e.Unsaved == Rebuildable:
			e.Size = int64(len(slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })))
		case e.Has(Mounted) && at.fileSystem.HoldsNoWork:
			e.Unsaved = MountPoint
		case parent.inGitDir && hasName(names, ".git") && !parent.holdsArea:
			e.Unsaved = OtherCheckout // a worktree inside its bare repository
		default:
			return s.contents(&at, e, names, earlier, listings)
		}
		return e
	})
}

// leaveOut marks a directory that is not to be saved. In a comparison it must be
// saved in every snapshot or in none. Otherwise its files would look added, and an
// undo would delete them.
func (s *scanner) leaveOut(path string, e Entry, earlier []Entry) Entry {
	if s.Compare && slices.ContainsFunc(earlier, Entry.IsDir) {
		return e
	}
	if s.Compare && len(earlier) > 0 {
		first := earlier[len(earlier)-1]
		isSameDirectory := first.Type == nofollow.Directory && first.Inode == e.Inode
		if isSameDirectory && first.Unsaved != Unreadable {
			e.Unsaved, e.Target = first.Unsaved, first.Target
			return e
		}
	}
	if command, proven := s.Rebuildable(path); proven {
		e.Unsaved, e.Target = Rebuildable, command
	}
	return e
}

// contents returns dir, which is open as at, with its entries recorded.
func (s *scanner) contents(at *place, dir Entry, names []string, earlier []Entry, listings [][]Entry) Entry {
	has := func(name string) bool { return hasName(names, name) }
	at.inGitDir = at.inGitDir || LooksLikeGitDir(has)
	var entries []Entry
	var err error
	switch {
	case at.inGitDir:
		entries, err = s.gitContents(at, names, listings)
	case at.inData:
		entries = s.entries(at, names, listings)
	case catalog.DataDirectoryWith(has) != "":
		at.inData = true
		var isSteady bool
		entries, isSteady = s.steadily(at, nil, listings)
		if !isSteady {
			dir.Marks |= Unsettled
		}
	default:
		entries = s.withDatabases(at, names, listings)
	}
	if err != nil {
		return failed(dir, err)
	}
	return s.putListing(dir, entries, earlier, listings)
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

// entries records the named entries of at, its directories and large files in parallel.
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
		if (stat.Type == nofollow.Directory || stat.Size > maxChunk) && s.takeSlot() {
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
