package pack

import (
	"crypto/rand"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
)

// A Clone is a pack that begins as a clone of a user's file. The file's chunks
// already lie in it, so it needs only an index, and takes no room of its own
// until the user's file changes.
type Clone struct {
	*os.File // to read the chunks from; unlike the user's file, it holds still
	draft    *draft
	writer   *Writer
	newBytes int64
}

// Clone has makeClone make a file at a path in the store. That fails where the
// file system has no clones. The caller must call Close.
func (w *Writer) Clone(makeClone func(path string) error) (*Clone, error) {
	path := filepath.Join(w.tempDir, "clone"+rand.Text())
	err := makeClone(path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		os.Remove(path)
		return nil, err
	}
	return &Clone{File: file, draft: newDraft(file), writer: w}, nil
}

// Put records that a blob lies at an offset of the clone.
func (c *Clone) Put(blob []byte, offset int64) (Hash, error) {
	hash := Hash(sha256.Sum256(blob))
	if !c.writer.set.Holds(hash, blob) {
		c.draft.blobs[hash] = extent{offset: offset, length: int64(len(blob))}
		c.newBytes += int64(len(blob))
	}
	return hash, nil
}

// Commit stores the new blobs. If they are a small part of the clone they are
// copied out, since a pack counts against the budget with its whole size.
func (c *Clone) Commit() error {
	size, err := c.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size > 0 && isMostlyUsed(c.newBytes, size) {
		c.writer.size.Add(size)
		return c.draft.publish(c.writer.set)
	}
	for hash, where := range c.draft.blobs {
		err := c.writer.add(hash, io.NewSectionReader(c.File, where.offset, where.length))
		if err != nil {
			return err
		}
	}
	return nil
}

// Close removes the clone, unless it has become a pack.
func (c *Clone) Close() { c.draft.discard() }
