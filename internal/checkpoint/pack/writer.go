package pack

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// A pack is finished when it has this many bytes or blobs. That bounds the memory
// for its index, and the room that a sweep needs to copy it.
const (
	fullSize  = 256 << 20
	fullCount = 1 << 16
)

// A draft is a pack that is being written.
type draft struct {
	file  *os.File
	out   *bufio.Writer
	size  int64
	blobs map[Hash]extent
}

func newDraft(file *os.File) *draft {
	return &draft{file: file, out: bufio.NewWriterSize(file, 256<<10), blobs: map[Hash]extent{}}
}

// publish makes the pack durable and adds it to the set. Later saves rely on
// whatever a named pack lists, so it gets its name only once it is on the disk.
func (d *draft) publish(set *Set) error {
	defer d.discard()
	hashes := slices.SortedFunc(maps.Keys(d.blobs), func(a, b Hash) int { return bytes.Compare(a[:], b[:]) })
	for _, hash := range hashes {
		entry := append(d.out.AvailableBuffer(), hash[:]...)
		entry = binary.BigEndian.AppendUint64(entry, uint64(d.blobs[hash].offset))
		entry = binary.BigEndian.AppendUint64(entry, uint64(d.blobs[hash].length))
		_, _ = d.out.Write(entry) // Flush reports any error
	}
	_, _ = d.out.Write(append(binary.BigEndian.AppendUint64(nil, uint64(len(hashes))), magic...))
	err := d.out.Flush()
	if err != nil {
		return err
	}
	name, err := vouchFor(d.file.Name())
	if err != nil {
		return err
	}
	path := filepath.Join(set.dir, name)
	err = Publish(d.file, path)
	if err != nil {
		return err
	}
	return set.add(path)
}

func (d *draft) discard() {
	d.file.Close()
	os.Remove(d.file.Name())
}

// A Writer adds to a set the blobs that it lacks. Put may be called in parallel.
type Writer struct {
	set     *Set
	tempDir string
	size    atomic.Int64

	mu    sync.Mutex
	draft *draft // made with the first new blob
}

// NewWriter writes packs in tempDir, which is on the same file system as the
// set. The caller must call Close.
func (s *Set) NewWriter(tempDir string) *Writer { return &Writer{set: s, tempDir: tempDir} }

// Put stores a blob, unless a sound copy is stored already.
func (w *Writer) Put(blob []byte) (Hash, error) {
	hash := Hash(sha256.Sum256(blob))
	if w.set.Holds(hash, blob) {
		return hash, nil
	}
	return hash, w.add(hash, bytes.NewReader(blob))
}

// add appends a blob whose hash is known, whether or not the set has it.
func (w *Writer) add(hash Hash, blob io.Reader) error {
	full, err := w.append(hash, blob)
	if full == nil {
		return err
	}
	return full.publish(w.set) // others go on with the next pack meanwhile
}

func (w *Writer) append(hash Hash, blob io.Reader) (full *draft, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.draft == nil {
		file, err := os.CreateTemp(w.tempDir, "pack")
		if err != nil {
			return nil, err
		}
		w.draft = newDraft(file)
	}
	d := w.draft
	if _, have := d.blobs[hash]; have {
		return nil, nil
	}
	length, err := io.Copy(d.out, blob)
	if err != nil {
		return nil, err
	}
	d.blobs[hash] = extent{offset: d.size, length: length}
	d.size += length
	w.size.Add(length + entrySize)
	if d.size < fullSize && len(d.blobs) < fullCount {
		return nil, nil
	}
	w.draft = nil
	return d, nil
}

// Size returns how many bytes the new blobs take.
func (w *Writer) Size() int64 { return w.size.Load() }

// Commit makes all that was put durable.
func (w *Writer) Commit() error {
	d := w.draft
	w.draft = nil
	if d == nil {
		return nil
	}
	return d.publish(w.set)
}

// Close throws away what is not yet in a pack. A sweep frees the rest.
func (w *Writer) Close() {
	if w.draft != nil {
		w.draft.discard()
	}
}

// Publish gives a temporary file its name. After a crash, even of the machine,
// the name holds the whole file or what it held before.
func Publish(temp *os.File, path string) error {
	err := temp.Sync()
	if err != nil {
		return err
	}
	err = os.Rename(temp.Name(), path)
	if err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
