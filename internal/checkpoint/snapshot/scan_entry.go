package snapshot

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// entry records one entry of at. The earlier states of it are given.
func (s *scanner) entry(at *place, name string, stat nofollow.Stat, earlier []Entry) Entry {
	e := newEntry(name, stat)
	if !e.Exists() {
		return Entry{}
	}
	count := s.Counts.Entries.Add(1)
	if count > s.Limits.Entries && !s.Compare {
		s.stop(fmt.Errorf("%w: it has more than %d files", ErrTooLarge, s.Limits.Entries))
	}
	// On overlayfs a plain file can have another device than its directory.
	if stat.MountPoint || (e.Type == nofollow.Directory && stat.Device != at.device) {
		e.Unsaved = MountPoint
		return e
	}
	if !at.inGitDir && s.isMovedIn(stat, earlier) {
		e.Marks |= MovedIn
	}
	switch e.Type {
	case nofollow.Regular:
		return s.file(at, e, earlier)
	case nofollow.Directory:
		return s.directory(at, e, earlier)
	case nofollow.Symlink:
		target, err := at.dir.Readlink(name)
		if err != nil {
			return failed(e, err)
		}
		e.Target = target
	}
	return e
}

func (s *scanner) directory(parent *place, e Entry, earlier []Entry) Entry {
	at := place{
		path:     filepath.Join(parent.path, e.Name),
		device:   parent.device,
		checkout: parent.checkout,
		inGitDir: parent.inGitDir || e.Name == ".git",
	}
	if !at.inGitDir {
		at.rules = parent.rules.below(e.Name)
	}
	e.Unsaved = s.whyLeaveOut(&at, earlier)
	if e.Unsaved != Saved {
		return e
	}
	return s.unlocked(parent.dir, e, earlier, func() Entry {
		var err error
		at.dir, err = parent.dir.OpenDir(e.Name)
		if err != nil {
			return failed(e, err)
		}
		defer at.dir.Close()
		entries, err := s.contents(&at, earlier)
		if errors.Is(err, errOtherCheckout) {
			e.Unsaved = OtherCheckout
			return e
		}
		if err != nil {
			return failed(e, err)
		}
		e.Hash = s.putListing(entries)
		return e
	})
}

// whyLeaveOut decides whether a directory is recorded. In a comparison it must
// be recorded in every snapshot or in none. Otherwise a change of ignore rules
// would make its files look added, and an undo would delete them.
func (s *scanner) whyLeaveOut(at *place, earlier []Entry) Reason {
	if s.Compare {
		if slices.ContainsFunc(earlier, Entry.IsDir) {
			return Saved
		}
		for _, e := range earlier {
			if e.Type == nofollow.Directory && e.Unsaved != MountPoint {
				return e.Unsaved
			}
		}
	}
	if at.rules.leavesOut() && !s.Wanted(at.path) {
		return IgnoredDirectory
	}
	if s.Compare && s.Counts.Entries.Load() > 2*s.Limits.Entries {
		return PastLimit
	}
	return Saved
}

// unlocked calls read, with e readable for that time if it is the user's own.
// Without that, a command's "chmod -R 0" would hide all else that it did.
func (s *scanner) unlocked(parent nofollow.Dir, e Entry, earlier []Entry, read func() Entry) Entry {
	needed := uint32(0o400)
	if e.Type == nofollow.Directory {
		needed = 0o500
	}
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
