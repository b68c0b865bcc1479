package snapshot

import (
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

const (
	// maxAttempts is how often something that keeps changing is read.
	maxAttempts = 4
	// tick is more than the step of the clock that stamps files.
	tick = 20 * time.Millisecond
	// worthCloning is the size from which a file may be a pack of its own.
	worthCloning = 16 << 20
)

// file records the regular file e, which takes so many bytes on its disk.
func (s *scanner) file(at *place, e Entry, allocated int64, earlier []Entry) Entry {
	for _, old := range earlier {
		// Any write moves a file's ctime, and no program can set it.
		isTrusted := old.IsFile() && !old.Has(Recent|Unsettled|Open) && !at.fileSystem.MissesWrites
		if isTrusted && (s.Compare || old.Has(KnownAttributes)) && sameVersion(old, e) && s.reader.isStored(old) {
			e.Hash, e.Attributes, e.Marks = old.Hash, old.Attributes, e.Marks|old.Marks&(Chunked|KnownAttributes)
			return e
		}
	}
	need := min(e.Size, allocated)
	if s.sizes != nil {
		s.sizes.add(at.path, e.Name, need, earlier)
		return e
	}
	if s.Compare && len(earlier) > 0 && earlier[len(earlier)-1].Unsaved == LargeIgnoredFile {
		e.Unsaved = LargeIgnoredFile
		return e
	}
	if !s.mayRead(e, need, earlier) {
		e.Unsaved = PastBudget
		return e
	}
	return s.unlocked(at.dir, e, earlier, func() Entry { return s.read(at.dir, e, earlier) })
}

func sameVersion(a, b Entry) bool {
	return a.Inode == b.Inode && a.Size == b.Size && a.Modified == b.Modified && a.Changed == b.Changed
}

// read stores a file's contents, and starts again if it changes meanwhile.
func (s *scanner) read(dir nofollow.Dir, e Entry, earlier []Entry) Entry {
	for attempt := 1; ; attempt++ {
		began := time.Now()
		got, stat, err := s.readOnce(dir, e, earlier)
		if errors.Is(err, errNoRoom) {
			e.Unsaved = PastBudget
			return e
		}
		if err != nil {
			return failed(e, err)
		}
		if sameVersion(got, newEntry(e.Name, stat)) {
			if isRecent(got, began) {
				got.Marks |= Recent
			}
			return got
		}
		if attempt == maxAttempts {
			got.Marks |= Unsettled
			return got
		}
		// The mode stays as it was before the file was unlocked.
		e.Inode, e.Size, e.Modified, e.Changed = stat.Inode, stat.Size, stat.Modified, stat.Changed
	}
}

// readOnce reads as many bytes as e should have. It returns e with their hash
// and number, and the state of the file afterwards.
func (s *scanner) readOnce(dir nofollow.Dir, e Entry, earlier []Entry) (Entry, nofollow.Stat, error) {
	file, err := dir.Open(e.Name)
	if err != nil {
		return e, nofollow.Stat{}, err
	}
	defer file.Close()
	e = e.withAttributes(file)
	if e.Size > 0 && file.HasWriter() {
		e.Marks |= Open
	}
	if e.Size <= int64(fileCut.least) {
		e, err = s.readWhole(file, e)
	} else if hash, isSame := s.sameWholeBlob(file, e, earlier); isSame {
		e.Hash = hash
	} else {
		e, err = s.readChunks(file, e, !slices.ContainsFunc(earlier, Entry.IsFile))
	}
	if err != nil {
		return e, nofollow.Stat{}, err
	}
	stat, err := file.Stat()
	if err == nil && stat.Type != nofollow.Regular {
		err = nofollow.ErrNotRegular
	}
	return e, stat, err
}

func (s *scanner) readWhole(file nofollow.File, e Entry) (Entry, error) {
	buffer := buffers.Get().(*[maxChunk + holeSize]byte)
	defer buffers.Put(buffer)
	n, err := file.ReadAt(buffer[:e.Size], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return e, err
	}
	s.Counts.Bytes.Add(int64(n))
	e.Size = int64(n)
	e.Hash, err = s.putContents(buffer[:n])
	return e, err
}

// readChunks starts from a clone if the file is new to the store and its disk has clones.
func (s *scanner) readChunks(file nofollow.File, e Entry, isNew bool) (Entry, error) {
	var from source = file
	put, commit := s.put, func() error { return nil }
	if isNew && e.Size >= worthCloning && s.Writer != nil && !s.noClones.Load() {
		clone, err := s.Writer.Clone(file.Clone)
		s.noClones.Store(err != nil)
		if err == nil {
			defer clone.Close()
			from, put, commit = cloned{clone, file}, clone.Put, clone.Commit
		}
	}
	list, size, err := fileCut.split(from, e.Size, func(blob []byte, offset int64) (pack.Hash, error) {
		s.Counts.Bytes.Add(int64(len(blob)))
		if err := s.checkRoom(e); err != nil {
			return pack.Hash{}, err
		}
		return put(blob, offset)
	})
	if err == nil && !s.Compare {
		err = s.checkRoom(e) // for the last chunk
	}
	if err != nil {
		return e, err
	}
	s.stopOn(commit())
	e.Size, e.Marks = size, e.Marks|Chunked
	e.Hash, err = s.putContents(list)
	return e, err
}

// cloned reads a clone. If its holes are not the original's, that has changed and is read again.
type cloned struct {
	io.ReaderAt
	original nofollow.File
}

func (c cloned) NextData(offset int64) int64 { return c.original.NextData(offset) }

// sameWholeBlob looks for a large file among those that format 1 stored uncut. In
// chunks it would have another hash, and seem changed.
func (s *scanner) sameWholeBlob(file nofollow.File, e Entry, earlier []Entry) (hash pack.Hash, isSame bool) {
	isCandidate := func(old Entry) bool { return old.IsFile() && old.Size == e.Size && !old.Has(Chunked) }
	if !s.Compare || !slices.ContainsFunc(earlier, isCandidate) {
		return hash, false
	}
	digest := sha256.New()
	_, err := io.Copy(digest, io.NewSectionReader(file, 0, e.Size))
	hash = pack.Hash(digest.Sum(nil))
	if err == nil {
		_, err = s.reader.Packs.Stream(hash)
	}
	return hash, err == nil
}

// putContents is put for the blob that a file's entry names.
func (s *scanner) putContents(blob []byte) (pack.Hash, error) {
	hash, err := s.put(blob, 0)
	if s.Writer == nil {
		s.reader.markPreviewed(hash)
	}
	return hash, err
}

// put stores a blob. A store that cannot be written ends the scan.
func (s *scanner) put(blob []byte, _ int64) (pack.Hash, error) {
	if s.Writer == nil {
		return sha256.Sum256(blob), nil
	}
	hash, err := s.Writer.Put(blob)
	s.stopOn(err)
	return hash, err
}

// isRecent reports whether a write after the moment of reading could leave the
// file with the timestamps that it has, because its clock has not ticked since.
func isRecent(e Entry, read time.Time) bool {
	step := tick
	if e.Changed%int64(time.Second) == 0 || e.Modified%int64(time.Second) == 0 {
		step = 3 * time.Second // a file system may keep only every other second
	}
	return max(e.Changed, min(e.Modified, read.UnixNano())) > read.Add(-step).UnixNano()
}
