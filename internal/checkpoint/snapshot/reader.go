package snapshot

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/checkpoint/pack"
)

// A Reader reads snapshots. Like a bufio.Scanner, it keeps its first error: a
// directory that cannot be listed looks empty, so check [Reader.Err] before
// acting on what was read.
type Reader struct {
	Packs *pack.Set

	recent        map[pack.Hash][]Entry // what List has returned
	recentEntries int

	mu       sync.Mutex
	unstored map[pack.Hash][]Entry // listings that were composed, or that a preview made
	onDisk   map[pack.Hash]bool    // contents that a preview read
	err      error
}

// Err returns the first error that reading met.
func (r *Reader) Err() error { return r.err }

func (r *Reader) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

// List returns a directory's entries, sorted by name, or nil for anything else.
// The caller must not change them.
func (r *Reader) List(dir Entry) []Entry {
	if entries, isKnown := r.recent[dir.Hash]; isKnown && dir.IsDir() {
		return entries
	}
	entries, err := r.list(dir)
	r.note(err)
	// Without this, finding each file of a large directory would take quadratic time.
	const mostRecent = 250_000
	if r.recentEntries += len(entries); r.recent == nil || r.recentEntries > mostRecent {
		r.recent, r.recentEntries = map[pack.Hash][]Entry{}, len(entries)
	}
	if entries != nil {
		r.recent[dir.Hash] = entries
	}
	return entries
}

func (r *Reader) list(dir Entry) ([]Entry, error) {
	if !dir.IsDir() {
		return nil, nil
	}
	r.mu.Lock()
	entries, isUnstored := r.unstored[dir.Hash]
	r.mu.Unlock()
	if isUnstored {
		return entries, nil
	}
	listing, err := r.read(dir)
	if err != nil {
		return nil, err
	}
	return parseListing(listing)
}

// Compose returns dir with other entries, of which it takes ownership. The new
// listing is not stored, so only this reader knows it.
func (r *Reader) Compose(dir Entry, entries []Entry) Entry {
	entries = tidy(entries)
	dir.Marks, dir.Hash = dir.Marks&^Chunked, sha256.Sum256(encodeListing(entries))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unstored == nil {
		r.unstored = map[pack.Hash][]Entry{}
	}
	r.unstored[dir.Hash] = entries
	return dir
}

// tidy makes a listing of entries.
func tidy(entries []Entry) []Entry {
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !e.Exists() })
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// Renamed returns a snapshot in which the area at one path is at another.
func (r *Reader) Renamed(top Entry, from, to string) Entry {
	if from == to {
		return top
	}
	areas := slices.Clone(r.List(top))
	for i := range areas {
		if areas[i].Name == from {
			areas[i].Name = to
		}
	}
	return r.Compose(top, areas)
}

// StoreTop stores the top listing of a snapshot that was composed of stored areas.
func (r *Reader) StoreTop(w *pack.Writer, top Entry) error {
	_, err := w.Put(encodeListing(r.List(top)))
	return cmp.Or(r.err, err)
}

func (r *Reader) markPreviewed(contents pack.Hash) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onDisk == nil {
		r.onDisk = map[pack.Hash]bool{}
	}
	r.onDisk[contents] = true
}

func (r *Reader) isPreviewed(contents pack.Hash) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.onDisk[contents]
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
func (r *Reader) At(top Entry, path string) Entry { return r.in(r.List(top), path) }

func (r *Reader) in(areas []Entry, path string) Entry {
	// Backwards, an area comes before any that lies around it.
	for _, area := range slices.Backward(areas) {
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
		rests, row := make([][]Entry, len(dirs)), make([]Entry, len(dirs))
		for i, dir := range dirs {
			rests[i] = r.List(dir)
		}
		for name := firstName(rests); name != ""; name = firstName(rests) {
			for i, rest := range rests {
				row[i] = Entry{}
				if len(rest) > 0 && rest[0].Name == name {
					row[i], rests[i] = rest[0], rest[1:]
				}
			}
			if !yield(name, row) {
				return
			}
		}
	}
}

func firstName(listings [][]Entry) (name string) {
	for _, listing := range listings {
		if len(listing) > 0 && (name == "" || listing[0].Name < name) {
			name = listing[0].Name
		}
	}
	return name
}

// Differ reports whether more than timestamps differ between two entries, or below them.
func (r *Reader) Differ(a, b Entry) bool {
	if !Same(a, b) {
		return true
	}
	if a.Hash == b.Hash || !a.IsDir() || !b.IsDir() {
		return false
	}
	for _, states := range r.Zip(a, b) {
		if r.Differ(states[0], states[1]) {
			return true
		}
	}
	return false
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
