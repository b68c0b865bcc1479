package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
)

const (
	recordSuffix = ".json"
	claimSuffix  = ".lock"
)

// Put stores a record, in place of any earlier state of it.
func (s *Store) Put(r *Record) error {
	// The snapshots of a checkout that has been renamed have new top listings.
	for _, top := range r.Snapshots() {
		if s.Reader.Packs.Has(top.Hash) {
			continue
		}
		w := s.newWriter()
		err := cmp.Or(s.Reader.StoreTop(w, top), w.Commit())
		w.Close()
		if err != nil {
			return err
		}
	}
	return s.publishJSON(filepath.Join(runsDir, r.name()+recordSuffix), r)
}

// Remove forgets a record. Its contents stay until the next sweep.
func (s *Store) Remove(r *Record) { s.remove(r.name()) }

func (s *Store) remove(name string) {
	os.Remove(s.runPath(name + recordSuffix))
	os.Remove(s.runPath(name + savesSuffix))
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

func (s *Store) read(name string) (*Record, error) {
	path := s.runPath(name + recordSuffix)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := new(Record)
	err = json.Unmarshal(data, r)
	if err != nil || r.name() != name {
		return nil, fmt.Errorf("%w: %q is no record of a run", pack.ErrDamaged, path)
	}
	return r, nil
}

// Reload returns the present state of a record.
func (s *Store) Reload(r *Record) (*Record, error) { return s.read(r.name()) }

// A Filter chooses records. A field that is empty allows any.
type Filter struct {
	Checkout Checkout
	ID       string
}

// Records yields the chosen records, newest first, or an error in place of one that is damaged.
func (s *Store) Records(f Filter) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		names, _ := s.names(recordSuffix) // then there are none
		for _, name := range names {
			_, checkout, id := parseName(name)
			if cmp.Or(f.Checkout, checkout) != checkout || cmp.Or(f.ID, id) != id {
				continue
			}
			r, err := s.read(name)
			if !errors.Is(err, fs.ErrNotExist) && !yield(r, err) {
				return
			}
		}
	}
}

// Sound is Records without those that are damaged, so that one does not block the rest.
func (s *Store) Sound(f Filter) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for r, err := range s.Records(f) {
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

// exitedMode is that of the claim of a run whose command ended, though its end could not be stored.
const exitedMode = 0o400

// MarkExited notes that a run was not killed, in a way that takes no room on a full disk.
func (s *Store) MarkExited(r *Record) { _ = os.Chmod(s.runPath(r.name()+claimSuffix), exitedMode) }

// HasExited reports whether MarkExited was called.
func (s *Store) HasExited(r *Record) bool {
	info, err := os.Stat(s.runPath(r.name() + claimSuffix))
	return err == nil && info.Mode().Perm() == exitedMode
}
