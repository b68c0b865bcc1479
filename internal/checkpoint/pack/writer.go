package pack

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Writer makes one new pack, of the blobs that its set lacks. Put and
// PutStream may be called in parallel.
type Writer struct {
	set     *Set
	tempDir string

	mu      sync.Mutex
	file    *os.File // made with the first new blob
	buffer  *bufio.Writer
	size    int64
	written map[Hash]extent
}

// NewWriter starts a pack in tempDir, which is on the same file system as the
// set. The caller must call Close.
func (s *Set) NewWriter(tempDir string) *Writer {
	return &Writer{set: s, tempDir: tempDir, written: map[Hash]extent{}}
}

func (w *Writer) start() error {
	if w.file != nil {
		return nil
	}
	file, err := os.CreateTemp(w.tempDir, "pack")
	if err != nil {
		return err
	}
	w.file, w.buffer = file, bufio.NewWriterSize(file, 256<<10)
	return nil
}

// Put stores a blob, unless it is stored already.
func (w *Writer) Put(blob []byte) (Hash, error) {
	hash := Hash(sha256.Sum256(blob))
	if w.set.Has(hash) {
		return hash, nil
	}
	return hash, w.add(hash, bytes.NewReader(blob))
}

// add appends a blob whose hash is known, whether or not the set has it.
func (w *Writer) add(hash Hash, blob io.Reader) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, have := w.written[hash]; have {
		return nil
	}
	err := w.start()
	if err != nil {
		return err
	}
	length, err := io.Copy(w.buffer, blob)
	if err != nil {
		return err
	}
	w.written[hash] = extent{offset: w.size, length: length}
	w.size += length
	return nil
}

// PutStream is Put for a blob that is too large to hold in memory. It hashes
// the very bytes that it writes, so the source may change meanwhile.
func (w *Writer) PutStream(blob io.Reader) (Hash, int64, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.start()
	if err != nil {
		return Hash{}, 0, err
	}
	hash, length, err := Sum(io.TeeReader(blob, w.buffer))
	if err != nil {
		_ = w.takeBack() // if this fails, so does every later write
		return Hash{}, 0, err
	}
	if _, have := w.written[hash]; have || w.set.Has(hash) {
		return hash, length, w.takeBack()
	}
	w.written[hash] = extent{offset: w.size, length: length}
	w.size += length
	return hash, length, nil
}

// takeBack drops whatever follows the last whole blob.
func (w *Writer) takeBack() error {
	err := w.buffer.Flush()
	if err != nil {
		return err
	}
	_, err = w.file.Seek(w.size, io.SeekStart)
	if err != nil {
		return err
	}
	return w.file.Truncate(w.size)
}

// Size returns how many bytes of new blobs there are.
func (w *Writer) Size() int64 { return w.size }

// Commit makes the pack durable and adds it to the set. Later saves rely on
// whatever a named pack lists, so it gets its name only once it is on the disk.
func (w *Writer) Commit() error {
	if len(w.written) == 0 {
		return nil
	}
	hashes := slices.SortedFunc(maps.Keys(w.written), func(a, b Hash) int { return bytes.Compare(a[:], b[:]) })
	for _, hash := range hashes {
		entry := append(w.buffer.AvailableBuffer(), hash[:]...)
		entry = binary.BigEndian.AppendUint64(entry, uint64(w.written[hash].offset))
		entry = binary.BigEndian.AppendUint64(entry, uint64(w.written[hash].length))
		_, _ = w.buffer.Write(entry) // Flush reports any error
	}
	_, _ = w.buffer.Write(append(binary.BigEndian.AppendUint64(nil, uint64(len(hashes))), magic...))
	err := w.buffer.Flush()
	if err != nil {
		return err
	}
	path := filepath.Join(w.set.dir, strings.ToLower(rand.Text())+suffix)
	err = Publish(w.file, path)
	if err != nil {
		return err
	}
	p, err := openPack(path)
	if err != nil {
		return err
	}
	w.set.packs = append(w.set.packs, p)
	return nil
}

// Close throws the pack away, unless it was committed.
func (w *Writer) Close() {
	if w.file != nil {
		w.file.Close()
		os.Remove(w.file.Name())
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
