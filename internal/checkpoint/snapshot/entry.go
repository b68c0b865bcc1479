// Package snapshot records the state of some directory trees, and reads it back.
//
// A snapshot is itself a tree. Each directory has a listing, which is stored as
// a blob like any file's contents, so a directory that did not change is shared
// with the snapshot before. The top listing has one entry for each area that
// was saved, named by its absolute path.
package snapshot

import (
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// A Reason says why an entry's contents were not saved.
type Reason uint8

// The reasons. Their numbers are part of the stored format.
const (
	Saved            Reason = iota
	IgnoredDirectory        // only in format 1
	LargeIgnoredFile        // only in format 1
	MountPoint
	Unreadable
	PastBudget
	OtherCheckout
	Rebuildable
	Excluded
)

// String describes the entry, as in "an ignored directory".
func (r Reason) String() string {
	switch r {
	case IgnoredDirectory:
		return "an ignored directory"
	case LargeIgnoredFile:
		return "a large ignored file"
	case MountPoint:
		return "a mount point"
	case Unreadable:
		return "unreadable"
	case PastBudget:
		return "past the budget"
	case OtherCheckout:
		return "a checkout of its own"
	case Rebuildable:
		return "rebuildable"
	case Excluded:
		return "left out on request"
	}
	return ""
}

// Marks are facts that a scan noticed about a file.
type Marks uint8

// The marks. Their values are part of the stored format.
const (
	// Recent is a file that changed just before it was read. It could change
	// again and keep its timestamps, so the next scan must read it anew.
	Recent Marks = 1 << iota
	// Unsettled is a file, or a data directory, that kept changing while it was read.
	Unsettled
	// MovedIn is an entry that is older than the run, but was not at this path.
	MovedIn
	// Chunked is an entry whose hash is that of a list of chunks.
	Chunked
	// Open is a file that a process had open for writing. Through a mapping, that
	// process can change it and leave its timestamps alone.
	Open
	// Mounted is an entry on which a file system is mounted.
	Mounted
	// KnownAttributes is an entry whose extended attributes were read. Format 1 had none.
	KnownAttributes
)

// An Entry is a file, a directory or a symlink at one moment. The zero Entry
// stands for one that does not exist.
type Entry struct {
	Name              string
	Type              nofollow.Type
	Unsaved           Reason
	Marks             Marks
	Mode, UID, GID    uint32
	Size              int64 // of a file; for a rebuildable directory, the number of its entries
	Modified, Changed int64
	Inode             uint64
	Hash              pack.Hash // of a file's contents, or a directory's listing
	Target            string    // of a symlink; for a rebuildable directory, the command that rebuilds it
	Attributes        string    // encoded
}

// Top returns the entry for the whole snapshot that has this hash.
func Top(hash pack.Hash) Entry { return Entry{Type: nofollow.Directory, Hash: hash} }

// Exists reports whether anything was there.
func (e Entry) Exists() bool { return e.Type != nofollow.Absent }

// IsDir reports whether e is a directory whose entries were saved.
func (e Entry) IsDir() bool { return e.Type == nofollow.Directory && e.Unsaved == Saved }

// IsFile reports whether e is a regular file whose contents were saved.
func (e Entry) IsFile() bool { return e.Type == nofollow.Regular && e.Unsaved == Saved }

// Has reports whether e has any of the marks.
func (e Entry) Has(marks Marks) bool { return e.Marks&marks != 0 }

// RefillsItself reports whether e is a directory that a tool makes again unasked.
func (e Entry) RefillsItself() bool { return e.Unsaved == Rebuildable && e.Target == "" }

// AccessToRead returns the bits of the mode without which e's owner cannot read it.
func (e Entry) AccessToRead() uint32 {
	switch e.Type {
	case nofollow.Regular:
		return 0o400
	case nofollow.Directory:
		return 0o500
	}
	return 0
}

func (e Entry) hasTarget() bool { return e.Type == nofollow.Symlink || e.Unsaved == Rebuildable }

// SameMetadata reports whether two entries have one type and mode, and the same attributes.
func SameMetadata(a, b Entry) bool {
	return a.Type == b.Type && a.Mode == b.Mode && SameAttributes(a, b)
}

// Same reports whether two entries have the same metadata and content. It does not
// look inside directories. Unsaved files can only be compared by size and time.
func Same(a, b Entry) bool {
	switch {
	case !SameMetadata(a, b):
		return false
	case a.Type == nofollow.Symlink:
		return a.Target == b.Target
	case a.IsFile() && b.IsFile():
		return a.Hash == b.Hash
	case a.Type == nofollow.Regular:
		return a.Size == b.Size && a.Modified == b.Modified
	}
	return true
}

// Identical is [Same], and says too that nothing inside a directory differs.
// A false result proves nothing: a timestamp inside is enough to cause it.
func Identical(a, b Entry) bool { return Same(a, b) && a.Hash == b.Hash && a.Size == b.Size }
