package snapshot

import (
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// A Reader reads snapshots. Like a bufio.Scanner, it keeps its first error: a
// directory that cannot be listed looks empty, so check [Reader.Err] before
// acting on what was read.
type Reader struct {
	Packs *pack.Set

	mu        sync.Mutex
	previewed map[pack.Hash][]byte // listings of scans that stored nothing
	err       error
}

// Err returns the first error that reading met.
func (r *Reader) Err() error { return r.err }

func (r *Reader) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

// List returns a directory's entries, sorted by name, or nil for anything else.
func (r *Reader) List(dir Entry) []Entry {
	entries, err := r.list(dir)
	r.note(err)
	return entries
}

func (r *Reader) list(dir Entry) ([]Entry, error) {
	if !dir.IsDir() {
		return nil, nil
	}
	r.mu.Lock()
	listing, previewed := r.previewed[dir.Hash]
	r.mu.Unlock()
	if previewed {
		return parseListing(listing)
	}
	listing, err := r.Packs.Read(dir.Hash)
	if err != nil {
		return nil, err
	}
	return parseListing(listing)
}

func (r *Reader) keepListing(hash pack.Hash, listing []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.previewed == nil {
		r.previewed = map[pack.Hash][]byte{}
	}
	r.previewed[hash] = listing
}

// Named returns the entry of a listing that has this name.
func Named(entries []Entry, name string) Entry {
	i, found := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return Entry{}
	}
	return entries[i]
}

// Find returns the entry at a relative path below dir.
func (r *Reader) Find(dir Entry, path string) Entry {
	for name := range strings.SplitSeq(path, "/") {
		dir = Named(r.List(dir), name)
	}
	return dir
}

// At returns the entry that a snapshot has for an absolute path.
func (r *Reader) At(top Entry, path string) Entry {
	// Backwards, an area comes before any that lies around it.
	for _, area := range slices.Backward(r.List(top)) {
		if area.Name == path {
			return area
		}
		if below, inside := strings.CutPrefix(path, area.Name+"/"); inside {
			return r.Find(area, below)
		}
	}
	return Entry{}
}

// Zip lists several states of one directory side by side. For each name it
// yields one entry per state, in a slice that it then reuses.
func (r *Reader) Zip(dirs ...Entry) iter.Seq2[string, []Entry] {
	return func(yield func(string, []Entry) bool) {
		listings := make([][]Entry, len(dirs))
		var names []string
		for i, dir := range dirs {
			listings[i] = r.List(dir)
			for _, e := range listings[i] {
				names = append(names, e.Name)
			}
		}
		slices.Sort(names)
		row := make([]Entry, len(dirs))
		for _, name := range slices.Compact(names) {
			for i, listing := range listings {
				row[i] = Named(listing, name)
			}
			if !yield(name, row) {
				return
			}
		}
	}
}

// Walk calls visit for e, whose path is given, and for everything below it,
// parents first. If visit returns false, Walk does not go into that entry.
func (r *Reader) Walk(path string, e Entry, visit func(path string, e Entry) bool) {
	if !e.Exists() || !visit(path, e) {
		return
	}
	for _, child := range r.List(e) {
		r.Walk(Join(path, child.Name), child, visit)
	}
}

// Join adds a name to a path. The path of a snapshot's top is "".
func Join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// maxRead bounds what ReadFile holds in memory.
const maxRead = 512 << 20

// ReadFile returns the contents of the file e, whose path is given. A scan that
// stored nothing leaves them on the disk only, so they are then read from there.
func (r *Reader) ReadFile(path string, e Entry) ([]byte, error) {
	if !e.IsFile() || e.Size > maxRead {
		return nil, fs.ErrNotExist
	}
	if r.previewed != nil && !r.Packs.Has(e.Hash) {
		return nofollow.ReadPath(path, maxRead)
	}
	data, err := r.Packs.Read(e.Hash)
	r.note(err)
	return data, err
}

// FilesIn returns a function that reads the files of dir by their names.
func (r *Reader) FilesIn(path string, dir Entry) func(name string) ([]byte, error) {
	entries := r.List(dir)
	return func(name string) ([]byte, error) { return r.ReadFile(Join(path, name), Named(entries, name)) }
}
