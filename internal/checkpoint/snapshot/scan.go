package snapshot

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// Options say what a scan records, and how.
type Options struct {
	// Areas are the trees or single files to record. Each path is absolute, with no
	// symlink above its last element.
	Areas []string
	// Excluded paths are named in the snapshot, and not saved.
	Excluded []string
	// Unlisted paths are not even named.
	Unlisted []string
	// Rebuildable reports whether a directory need not be saved, and which command
	// makes it again. It is called in parallel.
	Rebuildable func(dir string) (command string, proven bool)

	// Writer gets the contents. If it is nil the scan is a preview, which stores
	// nothing and changes nothing.
	Writer *pack.Writer
	// Room is how many bytes the writer may take. Past it, a scan fails with a
	// [BudgetError], or if it compares, leaves files out.
	Room int64
	// Reserve is further room for the small files of a scan that compares, so that a
	// flood of new data cannot hide a change to a source file.
	Reserve int64

	// Earlier holds snapshots that may have the areas, newest first. A file that has
	// the timestamps it had there is not read again.
	Earlier []Entry
	// Compare is set if the result will be compared with Earlier. The scan then saves
	// the directories that those did, and leaves out what the oldest left out. It
	// opens up the user's own unreadable files for as long as it reads them.
	Compare bool
	// Changed, if set, has all that may differ from the first of Earlier. The rest is
	// not looked at.
	Changed *Changed
	// Entering, if set, is told of each saved directory before it is listed. It is
	// called in parallel.
	Entering func(dir string)
	// RunBegan, if set, has the scan look for files that are [MovedIn].
	RunBegan time.Time
	// Counts, if set, is kept up to date.
	Counts *Counts
}

// Counts is how many entries a scan has seen so far, and how much it has read.
type Counts struct{ Entries, Bytes atomic.Int64 }

type scanner struct {
	Options
	ctx    context.Context
	stop   context.CancelCauseFunc
	reader *Reader
	user   int
	slots  chan struct{} // one for each goroutine beyond the first

	sizes    *sizes // if set, the scan only measures
	measured sync.Once
	noClones atomic.Bool
}

// Scan records the areas as they are now.
func (r *Reader) Scan(ctx context.Context, o Options) (Entry, error) {
	top, err := r.scan(ctx, o, nil)
	if errors.Is(err, errNoRoom) {
		return Entry{}, r.measure(ctx, o).budgetError(o.Room)
	}
	return top, err
}

func (r *Reader) scan(ctx context.Context, o Options, sizes *sizes) (Entry, error) {
	if o.Counts == nil {
		o.Counts = new(Counts)
	}
	s := &scanner{Options: o, reader: r, user: os.Geteuid(), sizes: sizes}
	s.slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)

	var areas []Entry
	for _, path := range o.Areas {
		var earlier []Entry
		for _, top := range o.Earlier {
			earlier = append(earlier, s.earlierArea(top, path))
		}
		area := s.area(path, earlier)
		area.Name = path
		areas = append(areas, area)
	}
	top := r.Compose(Top(pack.Hash{}), areas)
	if o.Writer != nil && s.ctx.Err() == nil {
		_, err := o.Writer.Put(encodeListing(tidy(areas)))
		s.stopOn(err)
	}
	return top, context.Cause(s.ctx)
}

// earlierArea takes damage for absence, since that only means more to read.
func (s *scanner) earlierArea(top Entry, path string) Entry {
	areas, _ := s.reader.list(top)
	return (&Reader{Packs: s.reader.Packs, unstored: s.reader.unstored}).in(areas, path)
}

func (s *scanner) stopOn(err error) {
	if err != nil {
		s.stop(err)
	}
}

func (s *scanner) area(path string, earlier []Entry) Entry {
	if _, isChanged := s.Changed.at(path); !isChanged {
		return earlier[0]
	}
	parent, err := nofollow.Reach(filepath.Dir(path))
	if err != nil {
		return failed(Entry{Type: nofollow.Special}, err)
	}
	defer parent.Close()
	stat, err := parent.Stat(filepath.Base(path))
	if err != nil {
		return failed(Entry{Type: nofollow.Special}, err)
	}
	at := place{dir: parent, path: filepath.Dir(path), device: stat.Device, fileSystem: parent.FileSystem(), holdsArea: true}
	at.changed, _ = s.Changed.at(at.path)
	if at.path == "/" {
		at.changed = s.Changed
	}
	return s.entry(&at, filepath.Base(path), stat, earlier)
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
	dir        nofollow.Dir
	path       string
	device     uint64
	fileSystem nofollow.FileSystem
	holdsArea  bool // it is no part of the snapshot itself
	changed    *Changed
	inGitDir   bool
	inData     bool // in a data directory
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
func (s *scanner) listEarlier(dirs []Entry) [][]Entry {
	listings := make([][]Entry, len(dirs))
	for i, dir := range dirs {
		if i > 0 && dir.IsDir() && dir.Hash == dirs[i-1].Hash {
			listings[i] = listings[i-1]
		} else {
			listings[i], _ = s.reader.list(dir)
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

// putListing returns dir with its entries. Its earlier states and their listings are given.
func (s *scanner) putListing(dir Entry, entries []Entry, earlier []Entry, listings [][]Entry) Entry {
	entries = tidy(entries)
	for i, old := range earlier {
		if listings[i] != nil && slices.Equal(entries, listings[i]) && (s.Writer == nil || s.reader.isStored(old)) {
			dir.Hash, dir.Marks = old.Hash, dir.Marks|old.Marks&Chunked
			return dir
		}
	}
	if s.sizes != nil {
		return dir
	}
	if s.Writer == nil {
		return s.reader.Compose(dir, entries)
	}
	listing := encodeListing(entries)
	var err error
	if len(listing) > int(listingCut.least) {
		dir.Marks |= Chunked
		listing, _, err = listingCut.split(inMemory{bytes.NewReader(listing)}, int64(len(listing)), s.put)
		s.stopOn(err)
	}
	dir.Hash, _ = s.put(listing, 0) // a failure has stopped the scan
	return dir
}
