// Package pack stores blobs of bytes under their SHA-256, many to a file.
//
// A pack file is never changed once it has its name. It holds the blobs end to
// end, then an index that is sorted by hash, then a trailer:
//
//	index entry: hash (32 bytes), offset (8), length (8)
//	trailer:     the number of entries (8), "containP"
//
// Numbers are big-endian. The caller must keep [Set.Sweep] from running beside
// any other use of the directory.
package pack

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync/atomic"
)

const (
	suffix      = ".pack"
	magic       = "containP"
	entrySize   = sha256.Size + 8 + 8
	trailerSize = 8 + len(magic)
)

// ErrDamaged means that the store lacks something, or holds it wrongly.
var ErrDamaged = errors.New("the checkpoint is damaged")

// A Hash names a blob.
type Hash [sha256.Size]byte

// MarshalText writes the hash in hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("%q is not a hash", text)
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Sum reads r to its end, and returns the hash and length of what it gave.
func Sum(r io.Reader) (Hash, int64, error) {
	digest := sha256.New()
	size, err := io.Copy(digest, r)
	return Hash(digest.Sum(nil)), size, err
}

// An extent is where a blob lies in its pack.
type extent struct{ offset, length int64 }

// A packFile is one open pack.
type packFile struct {
	path  string
	file  *os.File
	size  int64
	index []byte // mapped, since a save reads little of most indexes
	unmap func()
}

func openPack(path string) (*packFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &packFile{path: path, file: file}
	err = p.loadIndex()
	if err != nil {
		file.Close()
		return nil, err
	}
	return p, nil
}

func (p *packFile) loadIndex() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	p.size = info.Size()
	indexEnd := p.size - int64(trailerSize)
	if indexEnd < 0 {
		return ErrDamaged
	}
	var trailer [trailerSize]byte
	_, err = p.file.ReadAt(trailer[:], indexEnd)
	if err != nil {
		return err
	}
	count := binary.BigEndian.Uint64(trailer[:])
	if string(trailer[8:]) != magic || count == 0 || count > uint64(indexEnd/entrySize) {
		return ErrDamaged
	}
	length := int64(count) * entrySize
	p.index, p.unmap, err = mapRange(p.file, indexEnd-length, length)
	return err
}

func (p *packFile) count() int { return len(p.index) / entrySize }

func (p *packFile) entry(i int) (Hash, extent) {
	raw := p.index[i*entrySize:]
	return Hash(raw), extent{
		offset: int64(binary.BigEndian.Uint64(raw[sha256.Size:])),
		length: int64(binary.BigEndian.Uint64(raw[sha256.Size+8:])),
	}
}

func (p *packFile) find(hash Hash) (extent, bool) {
	i, found := sort.Find(p.count(), func(i int) int {
		return bytes.Compare(hash[:], p.index[i*entrySize:][:sha256.Size])
	})
	if !found {
		return extent{}, false
	}
	_, where := p.entry(i)
	return where, true
}

func (p *packFile) close() {
	p.unmap()
	p.file.Close()
}

// A Set is the packs of one directory. It keeps them open, so it can still read
// them after another process has swept them away. Reads may run in parallel.
type Set struct {
	dir     string
	packs   []*packFile
	broken  []string     // files that are not whole packs
	lastHit atomic.Int64 // neighbouring files are mostly in the same pack
}

// Open opens the packs in dir. A damaged pack counts as missing, so that the
// next save stores its contents again.
func Open(dir string) (*Set, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	set := &Set{dir: dir}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		p, err := openPack(path)
		switch {
		case errors.Is(err, ErrDamaged):
			set.broken = append(set.broken, path)
		case err != nil:
			set.Close()
			return nil, err
		default:
			set.packs = append(set.packs, p)
		}
	}
	return set, nil
}

// Close releases the packs.
func (s *Set) Close() {
	for _, p := range s.packs {
		p.close()
	}
	s.packs = nil
}

func (s *Set) find(hash Hash) (*packFile, extent) {
	first := int(s.lastHit.Load())
	for n := range s.packs {
		i := (first + n) % len(s.packs)
		where, found := s.packs[i].find(hash)
		if !found {
			continue
		}
		if i != first {
			s.lastHit.Store(int64(i))
		}
		return s.packs[i], where
	}
	return nil, extent{}
}

// Usage returns the number of packs, and the room that they take.
func (s *Set) Usage() (packs int, bytes int64) {
	for _, p := range s.packs {
		bytes += p.size
	}
	return len(s.packs), bytes
}

// Has reports whether the set holds a blob.
func (s *Set) Has(hash Hash) bool {
	p, _ := s.find(hash)
	return p != nil
}

// Copy writes a blob to w. It checks the hash as it goes, so what w got must be
// thrown away if there is an error.
func (s *Set) Copy(w io.Writer, hash Hash) error {
	p, where := s.find(hash)
	if p == nil {
		return fmt.Errorf("%w: the store lacks the contents %x", ErrDamaged, hash[:6])
	}
	digest := sha256.New()
	buffer := make([]byte, min(max(where.length, 1), 256<<10))
	_, err := io.CopyBuffer(io.MultiWriter(w, digest), io.NewSectionReader(p.file, where.offset, where.length), buffer)
	if err != nil {
		return err
	}
	if Hash(digest.Sum(nil)) != hash {
		return fmt.Errorf("%w: %q does not hold what was saved; remove that file", ErrDamaged, p.path)
	}
	return nil
}

// Read returns a blob, checked against its hash.
func (s *Set) Read(hash Hash) ([]byte, error) {
	blob := bytes.NewBuffer(make([]byte, 0, min(max(s.Length(hash), 0), 1<<20)))
	err := s.Copy(blob, hash)
	return blob.Bytes(), err
}

// Length returns the room that a blob takes, or 0 if the set lacks it.
func (s *Set) Length(hash Hash) int64 {
	p, where := s.find(hash)
	if p == nil {
		return 0
	}
	return where.length + entrySize
}
