// Package store is the directory that holds checkpoints: a record for each run,
// and the packs that the records refer to. docs/formats.md has its format.
//
// Whoever has the store open holds a shared lock. Contents are deleted only
// under the exclusive lock, so a save may rely on whatever it finds there.
package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// version is the format that this package reads and writes.
const version = "2"

// The entries of the store's directory.
const (
	versionFile  = "version"
	lockFile     = "lock"
	sweptFile    = "swept"
	packsDir     = "packs"
	runsDir      = "runs"
	checkoutsDir = "checkouts"
	tempDir      = "tmp"
)

// A Store is an open store.
type Store struct {
	Reader *snapshot.Reader
	dir    string
	lock   *Lock
}

// Create opens the store in dir for writing, and makes it if it is missing.
func Create(ctx context.Context, dir string) (*Store, error) {
	err := checkOwner(fspath.NearestExisting(dir))
	if err != nil {
		return nil, err
	}
	err = checkVersion(ctx, dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return nil, err
	}
	for _, name := range []string{packsDir, runsDir, tempDir} {
		err = os.MkdirAll(filepath.Join(dir, name), 0o700)
		if err != nil {
			return nil, err
		}
	}
	err = makePrivate(dir)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, dir)
	if err != nil || !isNew {
		return s, err
	}
	err = s.publish(versionFile, []byte(version+"\n"))
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Open opens the store in dir, which may be read-only. If there is none, the
// error matches fs.ErrNotExist.
func Open(ctx context.Context, dir string) (*Store, error) {
	err := checkVersion(ctx, dir)
	if err != nil {
		return nil, err
	}
	return open(ctx, dir)
}

func open(ctx context.Context, dir string) (*Store, error) {
	lock, err := waitForLock(ctx, filepath.Join(dir, lockFile), shared)
	if err != nil {
		return nil, err
	}
	// They may be empty, so a backup may have dropped them. A reader does without.
	_, _ = os.Mkdir(filepath.Join(dir, tempDir), 0o700), os.Mkdir(filepath.Join(dir, packsDir), 0o700)
	packs, err := pack.Open(filepath.Join(dir, packsDir))
	if err != nil {
		lock.Release()
		return nil, err
	}
	return &Store{Reader: &snapshot.Reader{Packs: packs}, dir: dir, lock: lock}, nil
}

// WithNewReader returns the same open store, with a reader that has met no error.
func (s *Store) WithNewReader() *Store {
	return &Store{Reader: &snapshot.Reader{Packs: s.Reader.Packs}, dir: s.dir, lock: s.lock}
}

// Close releases the store.
func (s *Store) Close() {
	s.Reader.Packs.Close()
	s.lock.Release()
}

// ErrUnknownFormat means that the store is damaged, or was written by a later release.
var ErrUnknownFormat = errors.New("this contain cannot read it")

// checkVersion brings a store of an earlier format up to date.
func checkVersion(ctx context.Context, dir string) error {
	found, err := readVersion(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// The version is published before any record, so look for that again.
		records, _ := os.ReadDir(filepath.Join(dir, runsDir))
		if len(records) == 0 {
			return err
		}
		if _, err := readVersion(dir); err == nil {
			return checkVersion(ctx, dir)
		}
		return fmt.Errorf("%w: it has runs, but no %s file; put that back, or move the store away", ErrUnknownFormat, versionFile)
	case err != nil || found == version:
		return err
	case found == oldVersion || found == migrating:
		return migrate(ctx, dir)
	}
	return fmt.Errorf("%w: its format is %.20q, not %s; upgrade contain, or move the store away", ErrUnknownFormat, found, version)
}

func readVersion(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, versionFile))
	return strings.TrimSpace(string(text)), err
}

func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, info.Mode().Perm()&0o700)
}

// publish writes a small file so that it appears whole or not at all.
func (s *Store) publish(name string, data []byte) error {
	temp, err := os.CreateTemp(filepath.Join(s.dir, tempDir), "file")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	_, err = temp.Write(data)
	if err != nil {
		return err
	}
	return pack.Publish(temp, filepath.Join(s.dir, name))
}

func (s *Store) publishJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.publish(name, append(data, '\n'))
}

func (s *Store) newWriter() *pack.Writer {
	return s.Reader.Packs.NewWriter(filepath.Join(s.dir, tempDir))
}

// Keep scans as o says, and stores what it finds. A budget of zero is the default one.
func (s *Store) Keep(ctx context.Context, o snapshot.Options, budget int64) (snapshot.Entry, error) {
	o.Writer = s.newWriter()
	defer o.Writer.Close()
	o.Room, o.Reserve = s.Space(budget).room()
	top, err := s.Reader.Scan(ctx, o)
	if err != nil {
		return snapshot.Entry{}, err
	}
	return top, o.Writer.Commit()
}

// Space is how much the store holds, and may hold.
type Space struct{ Held, Budget, Free int64 }

// Space returns the present figures. A budget of zero is the default one.
func (s *Store) Space(budget int64) Space {
	const most = 20 << 30
	_, held := s.Reader.Packs.Usage()
	free := min(freeBytes(s.dir), math.MaxInt64/2)
	// What the store holds counts as free, or the budget would shrink as it is used.
	return Space{Held: held, Free: free, Budget: cmp.Or(budget, min(most, (free+held)/4))}
}

// room splits what is left. The reserve lets the ends of runs be recorded once the rest is used up.
func (s Space) room() (room, reserve int64) {
	// A checkpoint that only just fits would leave the command to fail instead.
	const forOthers = 256 << 20
	left := max(min(s.Budget-s.Held, s.Free-min(s.Free/2, forOthers)), 0)
	reserve = min(s.Budget/16, left/2)
	return left - reserve, reserve
}
