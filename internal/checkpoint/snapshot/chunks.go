package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/restic/chunker"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// A cut says where contents are cut into chunks. The cuts follow the contents, so
// a change alters only the chunks around it. Equal files must get equal hashes,
// which makes these numbers and the polynomial part of the stored format.
type cut struct {
	least, most uint // contents of up to the least size are one blob
	bits        int  // past the least size, a chunk ends every 2^bits bytes on average
}

var (
	fileCut    = cut{least: 128 << 10, most: maxChunk, bits: 16}
	listingCut = cut{least: 16 << 10, most: 128 << 10, bits: 13}
)

const (
	polynomial = chunker.Pol(0x3DA3358B4DC173)
	maxChunk   = 1 << 20
	// holeSize is the unit in which zeros are noticed, and not stored.
	holeSize = 64 << 10
)

var (
	zeros   [holeSize]byte
	buffers = sync.Pool{New: func() any { return new([maxChunk + holeSize]byte) }}
)

// A chunk is a blob, or a hole if it has no hash.
type chunk struct {
	length int64
	hash   pack.Hash
}

func (c chunk) isHole() bool { return c.hash == pack.Hash{} }

// A source is contents that may have holes.
type source interface {
	io.ReaderAt
	NextData(offset int64) int64
}

type inMemory struct{ *bytes.Reader }

func (inMemory) NextData(offset int64) int64 { return offset }

// A putFunc stores a blob, which lies at an offset of its source.
type putFunc func(blob []byte, offset int64) (pack.Hash, error)

// split stores up to size bytes of a source. It returns the encoded list of their
// chunks, and how many bytes there were.
func (c cut) split(from source, size int64, put putFunc) (list []byte, read int64, err error) {
	buffer := buffers.Get().(*[maxChunk + holeSize]byte)
	defer buffers.Put(buffer)
	s := splitter{cut: c, put: put, pending: buffer[:0]}
	s.restart()
	for s.offset < size && s.err == nil {
		block := s.pending[len(s.pending):][:min(holeSize, size-s.offset)]
		n, err := from.ReadAt(block, s.offset)
		if errors.Is(err, io.EOF) {
			size = s.offset + int64(n)
		} else if err != nil {
			return nil, 0, err
		}
		if bytes.Equal(block[:n], zeros[:]) {
			end := min(from.NextData(s.offset+holeSize), size)
			s.addHole(max(end-end%holeSize-s.offset, holeSize))
		} else if n > 0 {
			s.addData(n)
		}
	}
	s.endChunk(len(s.pending))
	s.endHole()
	return s.list, s.offset, s.err
}

type splitter struct {
	cut
	put     putFunc
	chunker *chunker.BaseChunker
	offset  int64  // how much has been added
	pending []byte // the data since the last chunk
	hole    int64  // the zeros since the last chunk
	list    []byte
	err     error
}

func (s *splitter) restart() {
	s.chunker = chunker.NewBase(polynomial, chunker.WithBaseAverageBits(s.bits), chunker.WithBaseBoundaries(s.least, s.most))
}

// addData takes in the n bytes that have been read to the end of pending.
func (s *splitter) addData(n int) {
	s.endHole()
	s.pending, s.offset = s.pending[:len(s.pending)+n], s.offset+int64(n)
	for n > 0 {
		seen := len(s.pending) - n
		end := s.chunker.NextSplitPoint(s.pending[seen:])
		if end < 0 {
			return
		}
		s.endChunk(seen + end)
		n -= end
	}
}

func (s *splitter) addHole(length int64) {
	if len(s.pending) > 0 {
		s.endChunk(len(s.pending))
		s.restart()
	}
	s.hole, s.offset = s.hole+length, s.offset+length
}

// In a list, each chunk is its length times two, plus one for a hole, and then its hash if it has one.

func (s *splitter) endChunk(length int) {
	if length == 0 {
		return
	}
	hash, err := s.put(s.pending[:length], s.offset-int64(len(s.pending)))
	s.err = errors.Join(s.err, err)
	s.list = append(binary.AppendUvarint(s.list, uint64(length)<<1), hash[:]...)
	s.pending = s.pending[:copy(s.pending, s.pending[length:])]
}

func (s *splitter) endHole() {
	if s.hole > 0 {
		s.list, s.hole = binary.AppendUvarint(s.list, uint64(s.hole)<<1|1), 0
	}
}

func parseChunks(list []byte) (chunks []chunk, err error) {
	d := decoder{rest: list}
	for len(d.rest) > 0 {
		n := d.number()
		c := chunk{length: int64(n >> 1)}
		if n&1 == 0 {
			c.hash = pack.Hash(d.fixed(len(c.hash)))
		}
		chunks = append(chunks, c)
	}
	if d.failed {
		return nil, fmt.Errorf("%w: a list of chunks is cut short", pack.ErrDamaged)
	}
	return chunks, nil
}
