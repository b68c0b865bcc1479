package snapshot

import (
	"io"
	"io/fs"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// maxRead bounds what ReadFile holds in memory.
const maxRead = 512 << 20

// chunksOf returns the chunks of an entry that has some.
func (r *Reader) chunksOf(e Entry) ([]chunk, error) {
	if !e.Has(Chunked) {
		return nil, nil
	}
	list, err := r.Packs.Read(e.Hash, nil)
	if err != nil {
		return nil, err
	}
	return parseChunks(list)
}

// Blobs calls visit for each blob that an entry's own contents or listing need.
func (r *Reader) Blobs(e Entry, visit func(pack.Hash)) error {
	if !e.IsFile() && !e.IsDir() {
		return nil
	}
	visit(e.Hash)
	chunks, err := r.chunksOf(e)
	for _, c := range chunks {
		if !c.isHole() {
			visit(c.hash)
		}
	}
	return err
}

// isStored reports whether a new snapshot may rely on the store for e's contents.
func (r *Reader) isStored(e Entry) bool {
	all := true
	err := r.Blobs(e, func(hash pack.Hash) { all = all && r.Packs.Has(hash) })
	return all && err == nil
}

// Room returns how much room a file takes, without its holes.
func (r *Reader) Room(e Entry) int64 {
	room := e.Size
	chunks, _ := r.chunksOf(e) // whoever reads the file meets this error
	for _, c := range chunks {
		if c.isHole() {
			room -= c.length
		}
	}
	return room
}

// Copy writes the stored contents of e, each checked against its hash. It skips
// the holes, so the caller sets the length of a file.
func (r *Reader) Copy(to io.WriterAt, e Entry) error {
	if !e.Has(Chunked) && e.Size > maxChunk { // format 1 kept every file whole
		blob, err := r.Packs.Stream(e.Hash)
		if err == nil {
			_, err = io.Copy(io.NewOffsetWriter(to, 0), blob)
		}
		return err
	}
	chunks, err := r.chunksOf(e)
	if !e.Has(Chunked) {
		chunks = []chunk{{hash: e.Hash}}
	}
	buffer := buffers.Get().(*[maxChunk + holeSize]byte)
	defer buffers.Put(buffer)
	var offset int64
	for _, c := range chunks {
		if !c.isHole() && err == nil {
			var blob []byte
			blob, err = r.Packs.Read(c.hash, buffer[:])
			if err == nil {
				_, err = to.WriteAt(blob, offset)
			}
		}
		offset += c.length
	}
	return err
}

// read returns all the stored contents of a file or a listing.
func (r *Reader) read(e Entry) ([]byte, error) {
	if !e.Has(Chunked) {
		return r.Packs.Read(e.Hash, nil)
	}
	chunks, err := r.chunksOf(e)
	var size, offset int64
	for _, c := range chunks {
		size += c.length
	}
	data := make([]byte, size)
	for _, c := range chunks {
		if !c.isHole() && err == nil {
			_, err = r.Packs.Read(c.hash, data[offset:])
		}
		offset += c.length
	}
	return data, err
}

// ReadFile returns the contents of the file e, whose path is given. A scan that
// stored nothing leaves them on the disk only, so they are then read from there.
func (r *Reader) ReadFile(path string, e Entry) ([]byte, error) {
	if !e.IsFile() || e.Size > maxRead {
		return nil, fs.ErrNotExist
	}
	data, err := r.read(e)
	if err != nil && r.isPreviewed(e.Hash) {
		return nofollow.ReadPath(path, maxRead)
	}
	r.note(err)
	return data, err
}
