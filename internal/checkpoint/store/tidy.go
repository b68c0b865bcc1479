package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// How long runs are kept.
const (
	// Promised is the time for which a run stays, however many follow.
	Promised = 7 * 24 * time.Hour
	// After that it stays until it is this old, this many have followed in its
	// checkout, or its room is needed.
	longest         = 30 * 24 * time.Hour
	runsPerCheckout = 50
)

// packsPerSweep is how many new packs it takes to make a sweep worth its time.
const packsPerSweep = 20

// IsExpendable reports whether a run may go when its room is needed.
func (r *Record) IsExpendable() bool {
	return time.Since(r.Started) > Promised && time.Since(r.Ended) > Promised
}

// Tidy drops the runs that are past their time, and frees their room if that is due.
// If another process has the store open, that is left to a later run. The store is closed.
func (s *Store) Tidy() error {
	names, _ := s.names(recordSuffix) // the sweep reports this error
	newer, dropped := map[Checkout]int{}, false
	for _, name := range names {
		started, checkout, _ := parseName(name)
		newer[checkout]++
		if age := time.Since(started); age > longest || (age > Promised && newer[checkout] > runsPerCheckout) {
			if r, err := s.read(name); (errors.Is(err, pack.ErrDamaged) || (err == nil && r.IsExpendable())) && !s.isClaimed(name) {
				s.remove(name)
				dropped = dropped || newer[checkout] == 1 // its files are in no other
			}
		}
	}
	isDue := dropped || s.SweepIsDue()
	s.Close()
	if !isDue {
		return nil
	}
	return s.ifAlone(s.sweep)
}

// SweepIsDue reports whether enough has come together for Tidy to free room.
func (s *Store) SweepIsDue() bool {
	packs, _ := s.Reader.Packs.Usage()
	packsAfterSweep, _ := strconv.Atoi(string(fspath.Peek(filepath.Join(s.dir, sweptFile))))
	leftovers, _ := os.ReadDir(filepath.Join(s.dir, tempDir))
	return packs >= packsAfterSweep+packsPerSweep || len(leftovers) > 0 || s.Reader.Packs.NeedsRepair()
}

// ifAlone does work under the exclusive lock, unless another process has the store open.
func (s *Store) ifAlone(work func() error) error {
	lock, err := tryLock(filepath.Join(s.dir, lockFile), exclusive)
	if errors.Is(err, ErrBusy) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	return work()
}

// Drop removes those of the records that are not in use, and frees all the room that
// it can. It waits for others to close the store. The store is closed.
func (s *Store) Drop(ctx context.Context, records []*Record) error {
	s.Close()
	lock, err := waitForLock(ctx, filepath.Join(s.dir, lockFile), exclusive)
	if err != nil {
		return err
	}
	defer lock.Release()
	for _, r := range records {
		if !s.IsClaimed(r) {
			s.Remove(r)
		}
	}
	return s.sweep()
}

// sweep deletes what no record needs. The caller holds the exclusive lock.
func (s *Store) sweep() error {
	names, err := s.names(recordSuffix)
	if err != nil {
		return err
	}
	s.removeLeftovers(names)
	packs, err := pack.Open(filepath.Join(s.dir, packsDir))
	if err != nil {
		return err
	}
	defer packs.Close()
	tally := s.newTally(packs)
	for _, name := range names {
		r, err := s.read(name)
		if err == nil {
			_, err = tally.Add(r)
		}
		if err != nil && !errors.Is(err, pack.ErrDamaged) {
			return err
		}
	}
	err = tally.sweep.Finish(filepath.Join(s.dir, tempDir))
	if err != nil {
		return err
	}
	left, err := os.ReadDir(filepath.Join(s.dir, packsDir))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, sweptFile), []byte(strconv.Itoa(len(left))), 0o600)
}

// removeLeftovers removes what a killed save left behind, and the notes on checkouts that have no run.
func (s *Store) removeLeftovers(records []string) {
	temps, _ := os.ReadDir(filepath.Join(s.dir, tempDir))
	for _, temp := range temps {
		os.Remove(filepath.Join(s.dir, tempDir, temp.Name()))
	}
	claims, _ := s.names(claimSuffix)
	logs, _ := s.names(savesSuffix)
	for _, name := range append(claims, logs...) {
		if fspath.IsMissing(s.runPath(name + recordSuffix)) {
			s.remove(name)
		}
	}
	hasRuns := map[Checkout]bool{}
	for _, name := range records {
		_, checkout, _ := parseName(name)
		hasRuns[checkout] = true
	}
	notes, _ := os.ReadDir(filepath.Join(s.dir, checkoutsDir))
	for _, file := range notes {
		checkout := Checkout(strings.TrimSuffix(file.Name(), recordSuffix))
		if !hasRuns[checkout] && !hasRuns[s.note(checkout).SameAs] {
			os.Remove(filepath.Join(s.dir, notePath(checkout)))
		}
	}
}

// A Tally adds up the room that records need.
type Tally struct {
	store  *Store
	sweep  *pack.Sweep
	packs  *pack.Set
	opened map[pack.Hash]bool // the listings and lists of chunks
}

// NewTally returns one that has counted no record.
func (s *Store) NewTally() *Tally { return s.newTally(s.Reader.Packs) }

func (s *Store) newTally(packs *pack.Set) *Tally {
	return &Tally{store: s, sweep: packs.NewSweep(), packs: packs, opened: map[pack.Hash]bool{}}
}

// Add returns the room that a record needs beyond those that were added before. Of
// one that is damaged, it counts what is left.
func (t *Tally) Add(r *Record) (bytes int64, err error) {
	var add func(e snapshot.Entry)
	add = func(e snapshot.Entry) {
		if e.IsDir() || e.Has(snapshot.Chunked) {
			if t.opened[e.Hash] {
				return
			}
			t.opened[e.Hash] = true
		}
		reader := snapshot.Reader{Packs: t.packs}
		blobsErr := reader.Blobs(e, func(hash pack.Hash) { bytes += t.sweep.Keep(hash) })
		for _, child := range reader.List(e) {
			add(child)
		}
		if readErr := cmp.Or(blobsErr, reader.Err()); !errors.Is(readErr, pack.ErrDamaged) {
			err = cmp.Or(err, readErr)
		}
	}
	for _, top := range r.Snapshots() {
		add(top)
	}
	saves, savesErr := t.store.Saves(r)
	if !errors.Is(savesErr, pack.ErrDamaged) {
		err = cmp.Or(err, savesErr)
	}
	for _, save := range saves {
		add(snapshot.Top(save.Tree))
	}
	return bytes, err
}
