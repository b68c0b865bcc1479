package snapshot

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
)

var errNoRoom = errors.New("past the budget")

// A BudgetError means that a scan needs more room than it was given.
type BudgetError struct {
	Need, Room int64
	// Largest are paths without which the rest would fit, largest first. There
	// may be none, if no few paths make the difference.
	Largest []PathSize
}

// A PathSize is the room that it would take to save a path.
type PathSize struct {
	Path  string
	Bytes int64
}

func (*BudgetError) Error() string { return errNoRoom.Error() }

func (s *scanner) roomFor(e Entry) int64 {
	if e.Size <= maxChunk {
		return s.Room + s.Reserve
	}
	return s.Room
}

// mayRead reports whether to begin on a file that may need so much room. One that
// was saved before mostly needs far less.
func (s *scanner) mayRead(e Entry, need int64, earlier []Entry) bool {
	if s.Writer == nil {
		return true
	}
	if slices.ContainsFunc(earlier, Entry.IsFile) {
		return s.checkRoom(e) == nil
	}
	if s.Compare {
		return s.Writer.Size()+need <= s.roomFor(e)
	}
	return s.checkRoom(e) == nil
}

// checkRoom fails once the writer has had its room, or the scan has been stopped.
func (s *scanner) checkRoom(e Entry) error {
	if s.Writer == nil {
		return s.ctx.Err()
	}
	const little = 64 << 20
	written := s.Writer.Size()
	switch {
	case s.Compare && written > s.roomFor(e):
		return errNoRoom
	case s.Compare:
	case written > s.Room:
		s.stop(errNoRoom)
	case written > little:
		// Before much is copied, find out whether it will all fit.
		s.measured.Do(func() {
			if sizes := s.reader.measure(s.ctx, s.Options); sizes.certain > s.Room {
				s.stop(sizes.budgetError(s.Room))
			}
		})
	}
	return s.ctx.Err()
}

// sizes is the room that the files take which a scan would read.
type sizes struct {
	mu       sync.Mutex
	areas    []string
	certain  int64 // without what earlier versions may spare
	bytes    map[string]int64
	children map[string][]string
}

// measure is a scan that reads no file.
func (r *Reader) measure(ctx context.Context, o Options) *sizes {
	s := &sizes{areas: o.Areas, bytes: map[string]int64{}, children: map[string][]string{}}
	o.Writer, o.Counts = nil, nil
	_, _ = r.scan(ctx, o, s) // it fails only with the scan that asked
	return s
}

func (s *sizes) add(dir, name string, bytes int64, earlier []Entry) {
	var spared int64
	for _, old := range earlier {
		if old.IsFile() {
			spared = max(spared, old.Size)
		}
	}
	path := dir
	if file := filepath.Join(dir, name); bytes > maxChunk || slices.Contains(s.areas, file) {
		path = file
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.certain += max(bytes-spared, 0)
	for ; !slices.Contains(s.areas, path); path = filepath.Dir(path) {
		if _, isKnown := s.bytes[path]; !isKnown {
			s.children[filepath.Dir(path)] = append(s.children[filepath.Dir(path)], path)
		}
		s.bytes[path] += bytes
	}
	s.bytes[path] += bytes
}

func (s *sizes) budgetError(room int64) *BudgetError {
	err := &BudgetError{Room: room}
	var all []PathSize
	for i, area := range s.areas {
		err.Need += s.bytes[area]
		parts := []string{area}
		if i == 0 {
			parts = s.children[area] // the checkout itself is never left out
		}
		for _, path := range parts {
			all = append(all, s.narrow(path)...)
		}
	}
	slices.SortFunc(all, func(a, b PathSize) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path)) })
	const few = 8
	rest := err.Need
	for i, large := range all[:min(len(all), few)] {
		if rest -= large.Bytes; rest < room-room/16 { // listings take room too
			err.Largest = all[:i+1]
			break
		}
	}
	return err
}

// narrow returns the few paths in a directory that make up nearly all its size, or else itself.
func (s *sizes) narrow(path string) (parts []PathSize) {
	var sum int64
	for _, child := range s.children[path] {
		if s.bytes[child] >= s.bytes[path]/4 {
			sum += s.bytes[child]
			parts = append(parts, s.narrow(child)...)
		}
	}
	if len(parts) == 0 || sum < s.bytes[path]/10*9 {
		return []PathSize{{path, s.bytes[path]}}
	}
	return parts
}
