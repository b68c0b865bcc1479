package store

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	recordSuffix = ".json"
	claimSuffix  = ".lock"
)

// Put stores a record, in place of any earlier state of it.
func (s *Store) Put(r *Record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.publish(filepath.Join(runsDir, r.name()+recordSuffix), append(data, '\n'))
}

// Remove forgets a record. Its contents stay until the next sweep.
func (s *Store) Remove(r *Record) { s.remove(r.name()) }

func (s *Store) remove(name string) {
	os.Remove(s.runPath(name + recordSuffix))
	os.Remove(s.runPath(name + claimSuffix))
}

func (s *Store) runPath(file string) string { return filepath.Join(s.dir, runsDir, file) }

// names lists the files of one kind, newest first and without their suffix.
func (s *Store) names(suffix string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, runsDir))
	var names []string
	for _, entry := range slices.Backward(entries) {
		if name, found := strings.CutSuffix(entry.Name(), suffix); found {
			names = append(names, name)
		}
	}
	return names, err
}

// errBadRecord is a record that was read, and makes no sense.
var errBadRecord = errors.New("the record is damaged")

func (s *Store) read(name string) (*Record, error) {
	data, err := os.ReadFile(s.runPath(name + recordSuffix))
	if err != nil {
		return nil, err
	}
	r := new(Record)
	err = json.Unmarshal(data, r)
	if err != nil || r.name() != name {
		return nil, errBadRecord
	}
	return r, nil
}

// Reload returns the present state of a record.
func (s *Store) Reload(r *Record) (*Record, error) { return s.read(r.name()) }

// Records yields a checkout's records, or all if root is "", newest first. It
// skips those that cannot be read, so that one does not block the rest.
func (s *Store) Records(root string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		names, _ := s.names(recordSuffix)
		tag := "-" + rootTag(root) + "-"
		for _, name := range names {
			if root != "" && !strings.Contains(name, tag) {
				continue
			}
			r, err := s.read(name)
			if err == nil && !yield(r) {
				return
			}
		}
	}
}

// Claim marks a record as in use: its run is going on, or it is being undone.
// A claimed record is never dropped. The error is ErrBusy if it is in use.
func (s *Store) Claim(r *Record) (*Lock, error) {
	return tryLock(s.runPath(r.name()+claimSuffix), exclusive)
}

// ClaimSoon is Claim, but outwaits a process that is only looking at the record.
func (s *Store) ClaimSoon(ctx context.Context, r *Record) (*Lock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Second, ErrBusy)
	defer cancel()
	return waitForLock(ctx, s.runPath(r.name()+claimSuffix), exclusive)
}

// IsClaimed reports whether a living process has claimed the record.
func (s *Store) IsClaimed(r *Record) bool { return s.isClaimed(r.name()) }

func (s *Store) isClaimed(name string) bool {
	lock, err := tryLock(s.runPath(name+claimSuffix), shared)
	if err == nil {
		lock.Release()
	}
	return errors.Is(err, ErrBusy)
}
