// Package pack stores blobs of bytes under their SHA-256, many to a file.
//
// A pack file is never changed once it has its name. It holds blobs, then an
// index that is sorted by hash, then a trailer:
//
//	index entry: hash (32 bytes), offset (8), length (8)
//	trailer:     the number of entries (8), "containP"
//
// Numbers are big-endian. A pack's name begins with its modification time. One
// whose time is another is in doubt: something wrote to it, or a reader found it
// damaged. It is still read, but a save does not rely on it unseen.
//
// The caller must keep a [Sweep] from running beside any other use of the directory.
package pack

import (
	"bytes"
	"crypto/rand"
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
	"time"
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

// An extent is where a blob lies in its pack.
type extent struct{ offset, length int64 }

// A packFile is one open pack.
type packFile struct {
	path    string
	file    *os.File
	size    int64
	index   []byte // mapped, since a save reads little of most indexes
	unmap   func()
	inDoubt atomic.Bool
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
	p.inDoubt.Store(!strings.HasPrefix(filepath.Base(p.path), stamp(info.ModTime())))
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

func stamp(modified time.Time) string { return fmt.Sprint(modified.Unix(), "-") }

// vouchFor gives a file a modification time that no later write could, and
// returns the name that goes with it.
func vouchFor(path string) (name string, err error) {
	const coarsestClock = 2 * time.Second
	modified := time.Now().Add(-coarsestClock).Truncate(coarsestClock)
	return stamp(modified) + strings.ToLower(rand.Text()) + suffix, os.Chtimes(path, time.Time{}, modified)
}

// StampAll gives the packs of format 1 the names that format 2 expects.
func StampAll(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err != nil || !strings.HasSuffix(entry.Name(), suffix) || strings.Contains(entry.Name(), "-") {
			continue
		}
		var name string
		name, err = vouchFor(filepath.Join(dir, entry.Name()))
		if err == nil {
			err = os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, name))
		}
	}
	return err
}

// doubt also tells later processes, if the store can be written.
func (p *packFile) doubt() {
	if !p.inDoubt.Swap(true) {
		_ = os.Chtimes(p.path, time.Time{}, time.Now())
	}
}

func (p *packFile) count() int { return len(p.index) / entrySize }

func (p *packFile) entry(i int) (Hash, extent) {
	raw := p.index[i*entrySize:]
	return Hash(raw), extent{
		offset: int64(binary.BigEndian.Uint64(raw[sha256.Size:])),
		length: int64(binary.BigEndian.Uint64(raw[sha256.Size+8:])),
	}
}

func (p *packFile) find(hash Hash) (i int, found bool) {
	return sort.Find(p.count(), func(i int) int {
		return bytes.Compare(hash[:], p.index[i*entrySize:][:sha256.Size])
	})
}

// open returns the bytes that the index gives for entry i, unchecked.
func (p *packFile) open(i int) *io.SectionReader {
	_, where := p.entry(i)
	isInside := where.offset >= 0 && where.length >= 0 && where.length <= p.size-where.offset
	if !isInside {
		where = extent{}
	}
	return io.NewSectionReader(p.file, where.offset, where.length)
}

// isSound reports whether entry i holds what its hash says.
func (p *packFile) isSound(i int) bool {
	hash, _ := p.entry(i)
	digest := sha256.New()
	_, err := io.Copy(digest, p.open(i))
	return err == nil && Hash(digest.Sum(nil)) == hash
}

// close may be called more than once.
func (p *packFile) close() {
	p.unmap()
	p.index, p.unmap = nil, func() {}
	p.file.Close()
}
