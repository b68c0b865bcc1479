package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// Bounds limit what the store keeps. The newest run, and runs that are in use,
// are kept whatever the bounds say.
type Bounds struct {
	RunsPerCheckout int
	Runs            int
	Bytes           int64
}

// packsPerSweep is how many new packs it takes to make a sweep worth its time.
const packsPerSweep = 32

// CloseAndTidy closes the store, and brings it within its bounds after a run
// in root. If another process has the store open, the sweep is left to a later run.
func (s *Store) CloseAndTidy(root string, bounds Bounds) error {
	s.dropOldRuns(root, bounds)
	isDue := s.sweepIsDue(bounds)
	s.Close()
	if !isDue {
		return nil
	}
	lock, err := tryLock(filepath.Join(s.dir, lockFile), exclusive)
	if errors.Is(err, ErrBusy) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	return s.sweep(bounds)
}

func (s *Store) dropOldRuns(root string, bounds Bounds) {
	// Runs that changed nothing go first, so that they push out no run that did.
	var idle, others []*Record
	records := slices.Collect(s.Records(root))
	for i, r := range slices.Backward(records) {
		if i > 0 && r.ChangedNothing() {
			idle = append(idle, r)
		} else {
			others = append(others, r)
		}
	}
	excess := max(len(records)-bounds.RunsPerCheckout, 0)
	for _, r := range slices.Concat(idle, others)[:excess] {
		if !s.IsClaimed(r) {
			s.Remove(r)
		}
	}

	names, _ := s.names(recordSuffix) // the sweep reports this error
	for _, name := range names[min(bounds.Runs, len(names)):] {
		if !s.isClaimed(name) {
			s.remove(name)
		}
	}
}

func (s *Store) sweepIsDue(bounds Bounds) bool {
	packs, bytes := s.Reader.Packs.Usage()
	packsAfterSweep, _ := strconv.Atoi(string(fspath.Peek(filepath.Join(s.dir, sweptFile))))
	leftovers, _ := os.ReadDir(filepath.Join(s.dir, tempDir))
	return bytes > bounds.Bytes || packs >= packsAfterSweep+packsPerSweep || len(leftovers) > 0
}

// sweep deletes what no record needs. The caller holds the exclusive lock.
func (s *Store) sweep(bounds Bounds) error {
	s.removeLeftovers()
	packs, err := pack.Open(filepath.Join(s.dir, packsDir))
	if err != nil {
		return err
	}
	defer packs.Close()
	wanted, err := s.findWanted(packs, bounds)
	if err != nil {
		return err
	}
	err = packs.Sweep(wanted, filepath.Join(s.dir, tempDir))
	if err != nil {
		return err
	}
	left, err := os.ReadDir(filepath.Join(s.dir, packsDir))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, sweptFile), []byte(strconv.Itoa(len(left))), 0o600)
}

// removeLeftovers removes what a killed save left behind.
func (s *Store) removeLeftovers() {
	temps, _ := os.ReadDir(filepath.Join(s.dir, tempDir))
	for _, temp := range temps {
		os.Remove(filepath.Join(s.dir, tempDir, temp.Name()))
	}
	claims, _ := s.names(claimSuffix)
	for _, name := range claims {
		if fspath.IsMissing(s.runPath(name + recordSuffix)) {
			s.remove(name)
		}
	}
}

// findWanted returns the blobs of the newest records that fit, and removes the
// other records. It leaves a quarter of the room free, so that the next run
// does not have to sweep again.
func (s *Store) findWanted(packs *pack.Set, bounds Bounds) (map[pack.Hash]struct{}, error) {
	names, err := s.names(recordSuffix)
	if err != nil {
		return nil, err
	}
	wanted := map[pack.Hash]struct{}{}
	room := bounds.Bytes / 4 * 3
	for i, name := range names {
		r, err := s.read(name)
		if errors.Is(err, errBadRecord) {
			s.remove(name)
			continue
		}
		if err != nil {
			return nil, err
		}
		added, size, err := addBlobs(packs, r, wanted)
		if err != nil {
			return nil, err
		}
		if size <= room || i == 0 || s.isClaimed(name) {
			room = max(room-size, 0)
			continue
		}
		for _, hash := range added {
			delete(wanted, hash)
		}
		s.remove(name)
	}
	return wanted, nil
}

// addBlobs adds a record's blobs to wanted. It returns those that were not there
// yet, and their size.
func addBlobs(packs *pack.Set, r *Record, wanted map[pack.Hash]struct{}) (added []pack.Hash, size int64, err error) {
	reader := &snapshot.Reader{Packs: packs}
	visit := func(_ string, e snapshot.Entry) bool {
		_, seen := wanted[e.Hash]
		if seen || e.Hash == (pack.Hash{}) {
			return false
		}
		wanted[e.Hash] = struct{}{}
		added = append(added, e.Hash)
		size += packs.Length(e.Hash)
		return true
	}
	reader.Walk("", snapshot.Top(r.Before), visit)
	reader.Walk("", snapshot.Top(r.After), visit)
	if errors.Is(reader.Err(), pack.ErrDamaged) {
		return added, size, nil // keep what is left of it
	}
	return added, size, reader.Err()
}
