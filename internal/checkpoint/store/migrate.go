package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

const (
	oldVersion = "1"
	// migrating keeps the releases that know only format 1 away from a store that is half converted.
	migrating = "1 to 2"
)

// migrate converts a store of format 1, whose blobs and listings are valid as they
// are. Each step is atomic and may be repeated, so the next process finishes what a
// killed one began.
func migrate(ctx context.Context, dir string) error {
	lock, err := waitForLock(ctx, filepath.Join(dir, lockFile), exclusive)
	if err != nil {
		return err
	}
	defer lock.Release()
	if found, err := readVersion(dir); err != nil || found == version {
		return err
	}
	s := &Store{dir: dir}
	err = os.MkdirAll(filepath.Join(dir, tempDir), 0o700)
	if err == nil {
		err = s.publish(versionFile, []byte(migrating+"\n"))
	}
	if err == nil {
		err = cmp.Or(pack.StampAll(filepath.Join(dir, packsDir)), s.migrateRecords())
	}
	if err == nil {
		err = s.publish(versionFile, []byte(version+"\n"))
	}
	if err != nil {
		return fmt.Errorf("converting it to format %s: %w", version, err)
	}
	return nil
}

// migrateRecords names each record after its checkout, where format 1 used the path.
func (s *Store) migrateRecords() error {
	packs, err := pack.Open(filepath.Join(s.dir, packsDir))
	if err != nil {
		return err
	}
	defer packs.Close()
	names, _ := s.names(recordSuffix) // there may be none
	for _, name := range names {
		data, err := os.ReadFile(s.runPath(name + recordSuffix))
		if err != nil {
			return err
		}
		r := new(Record)
		if json.Unmarshal(data, r) != nil {
			continue // it stays as damaged as it was
		}
		if r.Checkout == "" {
			r.Checkout = checkoutOfOld(&snapshot.Reader{Packs: packs}, r)
			err = s.publishJSON(filepath.Join(runsDir, name+recordSuffix), r)
		}
		// A run that is going on keeps its claim, since that is on the file and not on its name.
		for _, suffix := range []string{claimSuffix, recordSuffix} {
			if err == nil || errors.Is(err, fs.ErrNotExist) {
				err = os.Rename(s.runPath(name+suffix), s.runPath(r.name()+suffix))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkoutOfOld looks for the directory that had the saved inode when the run began.
// If that is gone, the record gets a checkout that no directory is.
func checkoutOfOld(reader *snapshot.Reader, r *Record) Checkout {
	root := string(r.Root)
	saved := reader.At(snapshot.Top(r.Before), root)
	for _, dir := range append([]string{root}, Beside(root)...) {
		_, stat, err := nofollow.Identify(dir)
		isOldEnough := stat.Born <= r.Started.UnixNano() && (stat.Born != 0 || dir == root)
		if err == nil && stat.Inode == saved.Inode && isOldEnough {
			return identify(dir)
		}
	}
	return tag(root)
}
