package pack

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Set is the packs of one directory. It keeps them open, so it can still read
// them after another process has swept them away. Reads may run in parallel.
type Set struct {
	dir     string
	broken  []string // files that are not whole packs
	adding  sync.Mutex
	packs   atomic.Pointer[[]*packFile]
	lastHit atomic.Int64 // neighbouring files are mostly in the same pack
}

// Open opens the packs in dir. One whose index is lost counts as missing, so
// that the next save stores its contents again.
func Open(dir string) (*Set, error) {
	set := &Set{dir: dir}
	set.packs.Store(new([]*packFile))
	if err := set.Refresh(); err != nil {
		set.Close()
		return nil, err
	}
	return set, nil
}

// Refresh opens the packs that other processes have added.
func (s *Set) Refresh() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	isOpen := map[string]bool{}
	for _, p := range s.all() {
		isOpen[p.path] = true
	}
	s.broken = nil
	for _, entry := range entries {
		path := filepath.Join(s.dir, entry.Name())
		if !strings.HasSuffix(path, suffix) || isOpen[path] {
			continue
		}
		if err := s.add(path); errors.Is(err, ErrDamaged) {
			s.broken = append(s.broken, path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) add(path string) error {
	p, err := openPack(path)
	if err != nil {
		return err
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	packs := append(s.all(), p) // readers never look past the length that they got
	s.packs.Store(&packs)
	return nil
}

func (s *Set) all() []*packFile { return *s.packs.Load() }

// Close releases the packs.
func (s *Set) Close() {
	for _, p := range *s.packs.Swap(new([]*packFile)) {
		p.close()
	}
}

// copies yields each pack that has a blob, with the number of its entry there.
func (s *Set) copies(hash Hash) iter.Seq2[*packFile, int] {
	return func(yield func(*packFile, int) bool) {
		packs, first := s.all(), int(s.lastHit.Load())
		for n := range packs {
			at := (first + n) % len(packs)
			i, found := packs[at].find(hash)
			if found && at != first {
				s.lastHit.Store(int64(at))
			}
			if found && !yield(packs[at], i) {
				return
			}
		}
	}
}

// Usage returns the number of packs, and the room that they take.
func (s *Set) Usage() (packs int, bytes int64) {
	for _, p := range s.all() {
		bytes += p.size
	}
	return len(s.all()), bytes
}

// NeedsRepair reports whether a sweep would find a pack to check or to remove.
func (s *Set) NeedsRepair() bool {
	return len(s.broken) > 0 || slices.ContainsFunc(s.all(), func(p *packFile) bool { return p.inDoubt.Load() })
}

// Has reports whether a pack that is not in doubt holds a blob.
func (s *Set) Has(hash Hash) bool {
	for p := range s.copies(hash) {
		if !p.inDoubt.Load() {
			return true
		}
	}
	return false
}

var comparisons = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Holds reports whether the set has a sound copy of a blob, whose hash is given.
func (s *Set) Holds(hash Hash, blob []byte) bool {
	for p, i := range s.copies(hash) {
		if equals(p.open(i), blob) {
			return true
		}
		p.doubt()
	}
	return false
}

func equals(stored *io.SectionReader, blob []byte) bool {
	buffer := comparisons.Get().(*[64 << 10]byte)
	defer comparisons.Put(buffer)
	for want := range slices.Chunk(blob, len(buffer)) {
		got := buffer[:len(want)]
		_, err := io.ReadFull(stored, got)
		if err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return stored.Size() == int64(len(blob))
}

// Read returns a blob, checked against its hash. It uses buffer if that has room.
func (s *Set) Read(hash Hash, buffer []byte) ([]byte, error) {
	var err error = missing(hash)
	for p, i := range s.copies(hash) {
		stored := p.open(i)
		blob := slices.Grow(buffer[:0], int(stored.Size()))[:stored.Size()]
		_, readErr := io.ReadFull(stored, blob)
		if readErr == nil && sha256.Sum256(blob) == hash {
			return blob, nil
		}
		p.doubt()
		err = wrong(p)
	}
	return nil, err
}

// Stream is Read for a blob that may be too large for memory.
func (s *Set) Stream(hash Hash) (io.Reader, error) {
	var err error = missing(hash)
	for p, i := range s.copies(hash) {
		if p.isSound(i) {
			return p.open(i), nil
		}
		p.doubt()
		err = wrong(p)
	}
	return nil, err
}

// missing is the error for a blob that no pack has.
type missing Hash

func (m missing) Error() string {
	return fmt.Sprintf("%v: the store lacks the contents %x", ErrDamaged, m[:6])
}

func (missing) Unwrap() error { return ErrDamaged }

func wrong(p *packFile) error {
	return fmt.Errorf("%w: %q does not hold what was saved", ErrDamaged, p.path)
}
