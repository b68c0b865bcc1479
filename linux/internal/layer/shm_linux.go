package layer

// A private /dev/shm lies in memory, which ends with the layer. A file there may be
// someone's result, so it is copied to where the files of the private /tmp are stored.

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// keptSharedMemory is the copies' directory among those files.
const keptSharedMemory = "from-dev-shm"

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

// KeepSharedMemory copies the regular files that the command has left in a private /dev/shm.
func (l *Layer) KeepSharedMemory() error {
	if l.shm == nil {
		return nil
	}
	if err := l.shm.keep("."); err != nil {
		return fmt.Errorf("cannot keep all that the command left in /dev/shm: %w", err)
	}
	return nil
}

// keep copies an entry and all beneath it. It goes on after a failure, and returns the first.
func (m *sharedMemory) keep(name string) (failure error) {
	// A symlink, a socket or the overlay's mark of a deleted file holds nothing.
	info, err := m.files.Lstat(name)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil //nolint:nilerr // a process that lives on has removed it
	}
	from, err := m.files.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	if !info.IsDir() {
		return m.copy(from, path.Join(keptSharedMemory, name), info.Size())
	}
	names, failure := from.Readdirnames(0)
	for _, entry := range names {
		failure = cmp.Or(failure, m.keep(path.Join(name, entry)))
	}
	return failure
}

// copy leaves holes as holes, and passes over a segment that was only given a size.
func (m *sharedMemory) copy(from *os.File, name string, size int64) error {
	start, noData := from.Seek(0, unix.SEEK_DATA)
	if noData != nil {
		return nil //nolint:nilerr // on tmpfs that is its one failure
	}
	to, err := m.create(name)
	if err != nil {
		return err
	}
	for noData == nil && err == nil {
		end, _ := from.Seek(start, unix.SEEK_HOLE) // if the file has shrunk, nothing is copied
		_, err = io.Copy(io.NewOffsetWriter(to, start), io.NewSectionReader(from, start, max(end-start, 0)))
		start, noData = from.Seek(max(end, start), unix.SEEK_DATA)
	}
	return cmp.Or(err, to.Truncate(size), to.Close())
}

func (m *sharedMemory) create(name string) (*os.File, error) {
	store, err := os.OpenRoot(m.store)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if err := store.MkdirAll(path.Dir(name), 0o700); err != nil {
		return nil, err
	}
	return store.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NONBLOCK, 0o600)
}
