package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

const (
	// maxAttempts is how often something that keeps changing is read.
	maxAttempts = 4
	// smallFile is the largest file that is read into memory whole.
	smallFile = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([smallFile]byte) }}

// file records the regular file e.
func (s *scanner) file(at *place, e Entry, earlier []Entry) Entry {
	wasSaved := s.Compare && slices.ContainsFunc(earlier, Entry.IsFile)
	if e.Size > s.Limits.IgnoredFile && !wasSaved && at.rules.leavesOutFile(e.Name) {
		e.Unsaved = LargeIgnoredFile
		return e
	}
	total := s.Counts.Bytes.Add(e.Size)
	if total > s.Limits.Bytes && !s.Compare {
		s.stop(fmt.Errorf("%w: it holds more than %d MiB", ErrTooLarge, s.Limits.Bytes>>20))
		return e
	}
	if s.sizeOnly {
		return e
	}
	hash, known := s.knownContents(e, earlier)
	switch {
	case known:
		e.Hash = hash
	case s.mayRead(e.Size, wasSaved):
		e = s.unlocked(at.dir, e, earlier, func() Entry { return s.read(at.dir, e) })
	default:
		e.Unsaved = PastLimit
	}
	return e
}

// knownContents returns the hash that an earlier scan took, if the file cannot
// have changed since. Any write moves a file's ctime, and no program can set it.
func (s *scanner) knownContents(e Entry, earlier []Entry) (hash pack.Hash, known bool) {
	for _, old := range earlier {
		trusted := old.IsFile() && old.Marks&(Recent|Unsettled) == 0
		if trusted && sameVersion(old, e) && s.reader.Packs.Has(old.Hash) {
			return old.Hash, true
		}
	}
	return pack.Hash{}, false
}

func sameVersion(a, b Entry) bool {
	return a.Inode == b.Inode && a.Size == b.Size && a.Modified == b.Modified && a.Changed == b.Changed
}

func (s *scanner) isMovedIn(stat nofollow.Stat, earlier []Entry) bool {
	// The clock that stamps files lags the true one by up to a tick.
	const lag = 20 * time.Millisecond
	if s.RunBegan.IsZero() || stat.Born == 0 || stat.Born >= s.RunBegan.Add(-lag).UnixNano() {
		return false
	}
	return !slices.ContainsFunc(earlier, func(old Entry) bool { return old.Inode == stat.Inode })
}

// mayRead keeps a scan within the limits.
func (s *scanner) mayRead(size int64, wasSaved bool) bool {
	total := s.bytesRead.Add(size)
	if s.Compare {
		// A flood of new data must not hide a change to a source file.
		if total > s.Limits.Bytes && (size > smallFile || !wasSaved) {
			s.bytesRead.Add(-size)
			return false
		}
		return true
	}
	// Before much is copied, find out whether it will all fit.
	files := s.filesRead.Add(1)
	if total > s.Limits.Bytes/64 || files > s.Limits.Entries/16 {
		s.sized.Do(s.checkSize)
	}
	return s.ctx.Err() == nil
}

func (s *scanner) checkSize() {
	o := s.Options
	o.Counts, o.Earlier = nil, nil
	_, err := s.reader.scan(s.ctx, o, true)
	if err != nil {
		s.stop(err)
	}
}

// read stores a file's contents, and starts again if it changes meanwhile.
func (s *scanner) read(dir nofollow.Dir, e Entry) Entry {
	mode := e.Mode // as it was before the file was unlocked
	for attempt := 1; ; attempt++ {
		began := time.Now()
		got, stat, err := s.readOnce(dir, e)
		if err != nil {
			return failed(e, err)
		}
		latest := newEntry(e.Name, stat)
		if sameVersion(got, latest) {
			if isRecent(got, began) {
				got.Marks |= Recent
			}
			return got
		}
		if attempt == maxAttempts {
			got.Marks |= Unsettled
			return got
		}
		e = latest
		if e.Mode == mode|0o400 {
			e.Mode = mode
		}
	}
}

// readOnce reads as many bytes as e should have. It returns e with their hash
// and number, and the state of the file afterwards.
func (s *scanner) readOnce(dir nofollow.Dir, e Entry) (Entry, nofollow.Stat, error) {
	file, err := dir.Open(e.Name)
	if err != nil {
		return e, nofollow.Stat{}, err
	}
	defer file.Close()
	source := &source{ctx: s.ctx, file: io.LimitReader(file, e.Size)}
	switch {
	case e.Size <= smallFile:
		buffer := buffers.Get().(*[smallFile]byte)
		n, _ := io.ReadFull(source, buffer[:e.Size]) // source keeps the error
		e.Hash, e.Size = s.put(buffer[:n]), int64(n)
		buffers.Put(buffer)
	case s.Writer == nil:
		e.Hash, e.Size, _ = pack.Sum(source)
	default:
		e.Hash, e.Size, err = s.Writer.PutStream(source)
		if err != nil && source.err == nil {
			s.stop(err)
		}
	}
	stat, err := file.Stat()
	if err == nil && stat.Type != nofollow.Regular {
		err = nofollow.ErrNotRegular
	}
	return e, stat, errors.Join(source.err, err)
}

// A source tells a file that cannot be read, which is left out, from a store
// that cannot be written, which ends the scan.
type source struct {
	ctx  context.Context
	file io.Reader
	err  error
}

func (s *source) Read(p []byte) (n int, err error) {
	err = s.ctx.Err()
	if err == nil {
		n, err = s.file.Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// isRecent reports whether a write after the moment of reading could leave the
// file with the timestamps that it has, because its clock has not ticked since.
func isRecent(e Entry, read time.Time) bool {
	tick := 50 * time.Millisecond
	if e.Changed%int64(time.Second) == 0 || e.Modified%int64(time.Second) == 0 {
		tick = 3 * time.Second // a file system may keep only every other second
	}
	return max(e.Changed, min(e.Modified, read.UnixNano())) > read.Add(-tick).UnixNano()
}
