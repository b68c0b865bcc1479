package snapshot

import (
	"slices"
	"time"

	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// entry records one entry of at. The earlier states of it are given.
func (s *scanner) entry(at *place, name string, stat nofollow.Stat, earlier []Entry) Entry {
	e := newEntry(name, stat)
	if !e.Exists() || at.holds(s.Unlisted, name) {
		return Entry{}
	}
	s.Counts.Entries.Add(1)
	// On overlayfs a plain file can have another device than its directory.
	if stat.MountPoint || (e.Type == nofollow.Directory && stat.Device != at.device) {
		e.Marks |= Mounted
	}
	if !at.inGitDir && s.isMovedIn(stat, earlier) {
		e.Marks |= MovedIn
	}
	switch {
	case e.Type == nofollow.Symlink:
		target, err := at.dir.Readlink(name)
		if err != nil {
			return failed(e, err)
		}
		e.Target = target
	case at.holds(s.Excluded, name):
		e.Unsaved = Excluded
	case !at.holdsArea && at.holds(s.Areas, name):
		e.Unsaved = OtherCheckout
	case e.Type == nofollow.Regular:
		return s.file(at, e, stat.Allocated, earlier)
	case e.Type == nofollow.Directory:
		return s.directory(at, e, stat.Device, earlier)
	}
	return e
}

// holds reports whether one of paths is the entry name. It allocates nothing.
func (at *place) holds(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		slash := len(path) - len(name) - 1
		return slash >= 0 && path[slash] == '/' && path[slash+1:] == name && path[:max(slash, 1)] == at.path
	})
}

// isMovedIn also holds for an entry that an earlier step of the run found so.
func (s *scanner) isMovedIn(stat nofollow.Stat, earlier []Entry) bool {
	// The clock that stamps files lags the true one by up to a tick.
	const lag = 20 * time.Millisecond
	if s.RunBegan.IsZero() || stat.Born == 0 || stat.Born >= s.RunBegan.Add(-lag).UnixNano() {
		return false
	}
	return !slices.ContainsFunc(earlier, func(old Entry) bool { return old.Inode == stat.Inode && !old.Has(MovedIn) })
}

// unlocked calls read, with e readable for that time if it is the user's own.
// Without that, a command's "chmod -R 0" would hide all else that it did.
func (s *scanner) unlocked(parent nofollow.Dir, e Entry, earlier []Entry, read func() Entry) Entry {
	needed := e.AccessToRead()
	locked := s.user != 0 && int(e.UID) == s.user && e.Mode&needed != needed
	if !locked {
		return read()
	}
	lockedAllAlong := slices.ContainsFunc(earlier, func(old Entry) bool { return old.Unsaved == Unreadable && sameOutside(old, e) })
	if s.Compare && s.Writer != nil && !lockedAllAlong {
		err := parent.Chmod(e.Name, e.Mode|needed)
		if err == nil {
			defer func() { _ = parent.Chmod(e.Name, e.Mode) }()
			return read()
		}
	}
	if s.Compare && s.Writer == nil {
		// A preview may change nothing, so it takes the last look inside for true.
		for _, old := range earlier {
			if sameOutside(old, e) {
				return old
			}
		}
	}
	e.Unsaved = Unreadable
	return e
}

// sameOutside compares what can be seen of two entries without opening them.
func sameOutside(a, b Entry) bool {
	return a.Inode == b.Inode && a.Type == b.Type && a.Mode == b.Mode && a.Size == b.Size && a.Modified == b.Modified
}
