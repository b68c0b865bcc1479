package layer

// A private /dev/shm lies in memory, which ends with the layer. A file there may be
// someone's result, so it is copied to where the files of the private /tmp are stored.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// keptSharedMemory is the copies' directory among those files.
const keptSharedMemory = "dev-shm"

// sharedMemory is a private /dev/shm whose files are to be kept. The command controls
// what both its directories hold.
type sharedMemory struct {
	files *os.Root
	store string
}

// openSharedMemory returns nil if there is none, or no store.
func (p *plan) openSharedMemory(temps []privateTemp) (*sharedMemory, error) {
	if len(temps) < 2 || p.store == "" {
		return nil, nil
	}
	files, err := os.OpenRoot(temps[1].upper)
	return &sharedMemory{files: files, store: p.store + "/tmp"}, err
}

// KeepSharedMemory copies the files that the command has left in a private /dev/shm.
func (l *Layer) KeepSharedMemory() error {
	if l.shm == nil {
		return nil
	}
	err := fs.WalkDir(l.shm.files.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = l.shm.keep(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a process that lives on has removed it
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot keep what the command left in /dev/shm: %w", err)
	}
	return nil
}

func (m *sharedMemory) keep(name string) error {
	from, err := m.files.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	store, err := os.OpenRoot(m.store)
	if err != nil {
		return err
	}
	defer store.Close()
	name = path.Join(keptSharedMemory, name)
	if err := store.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	to, err := store.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return cmp.Or(err, to.Close())
}
