package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// ErrTooLarge is returned for trees that are past the [Limits].
var ErrTooLarge = errors.New("too large for a checkpoint")

// Limits bound one snapshot.
type Limits struct {
	Entries     int64
	Bytes       int64
	IgnoredFile int64 // a larger ignored file is left out
}

// An Area is a tree, or a single file, to record.
type Area struct {
	Path       string // absolute, with no symlink above its last element
	IsCheckout bool   // ignore rules apply, and the scratch directory is left out
}

// Options say what a scan records, and how.
type Options struct {
	Areas  []Area
	Limits Limits
	// Writer gets the contents. If it is nil the scan is a preview, which stores
	// nothing and changes nothing.
	Writer *pack.Writer
	// Earlier holds snapshots that may have the areas, newest first. A file that has
	// the timestamps it had there is not read again.
	Earlier []Entry
	// Compare is set if the result will be compared with Earlier. The scan then
	// records the directories that those did, whatever the ignore rules now say.
	// It leaves out what is past the limits instead of failing, and it opens up
	// the user's own unreadable files for as long as it reads them.
	Compare bool
	// RunBegan, if set, has the scan look for files that are [MovedIn].
	RunBegan time.Time
	// GlobalIgnore is the text of the user's ignore file for all repositories.
	GlobalIgnore []byte
	// Wanted reports whether an ignored directory is to be saved all the same.
	Wanted func(path string) bool
	// Counts, if set, is kept up to date.
	Counts *Counts
}

// Counts is how much a scan has seen so far.
type Counts struct{ Entries, Bytes atomic.Int64 }

type scanner struct {
	Options
	ctx    context.Context
	stop   context.CancelCauseFunc
	reader *Reader
	user   int
	slots  chan struct{} // one for each goroutine beyond the first

	sizeOnly  bool // count the entries, and read none
	sized     sync.Once
	filesRead atomic.Int64
	bytesRead atomic.Int64
}

// Scan records the areas as they are now.
func (r *Reader) Scan(ctx context.Context, o Options) (Entry, error) {
	return r.scan(ctx, o, false)
}

func (r *Reader) scan(ctx context.Context, o Options, sizeOnly bool) (Entry, error) {
	if o.Counts == nil {
		o.Counts = new(Counts)
	}
	s := &scanner{Options: o, reader: r, user: os.Geteuid(), sizeOnly: sizeOnly}
	s.slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)

	var entries []Entry
	for _, area := range o.Areas {
		var earlier []Entry
		for _, top := range o.Earlier {
			// A reader of its own, since damage there only means more to read.
			earlier = append(earlier, (&Reader{Packs: r.Packs}).At(top, area.Path))
		}
		e := s.area(area, earlier)
		e.Name = area.Path
		entries = append(entries, e)
	}
	top := Top(s.putListing(entries))
	return top, context.Cause(s.ctx)
}

func (s *scanner) area(area Area, earlier []Entry) Entry {
	parent, err := nofollow.Reach(filepath.Dir(area.Path))
	if err != nil {
		return failed(Entry{Type: nofollow.Special}, err)
	}
	defer parent.Close()
	at := place{dir: parent, path: filepath.Dir(area.Path)}
	if area.IsCheckout {
		at.checkout, at.rules = area.Path, s.rulesAbove(area.Path)
	}
	name := filepath.Base(area.Path)
	stat, err := parent.Stat(name)
	if err != nil {
		return failed(Entry{Type: nofollow.Special}, err)
	}
	stat.MountPoint, at.device = false, stat.Device // an area may well be a mount
	return s.entry(&at, name, stat, earlier)
}

// failed returns what to record for e, which could not be read.
func failed(e Entry, err error) Entry {
	if nofollow.IsGone(err) {
		return Entry{}
	}
	e.Unsaved = Unreadable
	return e
}

// A place is an open directory that is being scanned.
type place struct {
	dir      nofollow.Dir
	path     string
	device   uint64
	checkout string // the area's path, if it is a checkout
	inGitDir bool
	rules    *rules // nil where nothing is ignored
}

func newEntry(name string, stat nofollow.Stat) Entry {
	e := Entry{Name: name, Type: stat.Type, Mode: stat.Mode, UID: stat.UID, GID: stat.GID, Changed: stat.Changed, Inode: stat.Inode}
	switch stat.Type {
	case nofollow.Regular:
		e.Size, e.Modified = stat.Size, stat.Modified
	case nofollow.Symlink:
		e.Mode = 0 // it has no effect, and could not be put back
	}
	return e
}

// listEarlier skips a damaged listing, so that the scan reads those files anew.
func (s *scanner) listEarlier(dirs []Entry) (listings [][]Entry) {
	for _, dir := range dirs {
		listing, err := s.reader.list(dir)
		if err == nil && len(listing) > 0 {
			listings = append(listings, listing)
		}
	}
	return listings
}

func named(listings [][]Entry, name string) []Entry {
	states := make([]Entry, len(listings))
	for i, listing := range listings {
		states[i] = Named(listing, name)
	}
	return states
}

func (s *scanner) putListing(entries []Entry) pack.Hash {
	if s.sizeOnly {
		return pack.Hash{}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !e.Exists() })
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	const roomPerEntry = 96
	listing := appendListing(make([]byte, 0, roomPerEntry*len(entries)), entries)
	hash := s.put(listing)
	if s.Writer == nil {
		s.reader.keepListing(hash, listing)
	}
	return hash
}

func (s *scanner) put(blob []byte) pack.Hash {
	if s.Writer == nil {
		return sha256.Sum256(blob)
	}
	hash, err := s.Writer.Put(blob)
	if err != nil {
		s.stop(err)
	}
	return hash
}
