// Package store is the directory that holds checkpoints: a record for each run,
// and the packs that the records refer to. docs/checkpoints.md has its format.
//
// Whoever has the store open holds a shared lock. Contents are deleted only
// under the exclusive lock, so a save may rely on whatever it finds there.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// version is the format that this package reads and writes.
const version = "1"

// The entries of the store's directory.
const (
	versionFile = "version"
	lockFile    = "lock"
	sweptFile   = "swept"
	packsDir    = "packs"
	runsDir     = "runs"
	tempDir     = "tmp"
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
	err = checkVersion(dir)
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
	err := checkVersion(dir)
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
	// It is mostly empty, so a backup may have dropped it. A reader does without.
	_ = os.Mkdir(filepath.Join(dir, tempDir), 0o700)
	packs, err := pack.Open(filepath.Join(dir, packsDir))
	if err != nil {
		lock.Release()
		return nil, err
	}
	return &Store{Reader: &snapshot.Reader{Packs: packs}, dir: dir, lock: lock}, nil
}

// Close releases the store.
func (s *Store) Close() {
	s.Reader.Packs.Close()
	s.lock.Release()
}

func checkVersion(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, versionFile))
	if err != nil {
		return err
	}
	found := strings.TrimSpace(string(text))
	if found != version {
		return fmt.Errorf("the store has format %.20q, and this contain knows only format %s; upgrade contain, or move the store away", found, version)
	}
	return nil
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

// Keep scans as o says, and stores what it finds.
func (s *Store) Keep(ctx context.Context, o snapshot.Options) (snapshot.Entry, error) {
	o.Writer = s.Reader.Packs.NewWriter(filepath.Join(s.dir, tempDir))
	defer o.Writer.Close()
	top, err := s.Reader.Scan(ctx, o)
	if err != nil {
		return snapshot.Entry{}, err
	}
	// A checkpoint that only just fits would leave the command to fail instead.
	const enoughRoom = 256 << 20
	if freeBytes(s.dir) < min(o.Writer.Size(), enoughRoom) {
		return snapshot.Entry{}, errors.New("it would leave almost no space on the disk")
	}
	return top, o.Writer.Commit()
}
