// Package nofollow reads and changes a tree that someone else controlled,
// without ever following a symlink.
//
// Every call names one entry of an open directory, so no path is resolved
// twice. os.Root is not enough here: it follows links that stay inside the
// root, and a planted link would send a file to the wrong place in the tree.
package nofollow

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"
)

// Type is the type of a directory entry.
type Type uint8

// The types. Their numbers are part of the stored format.
const (
	Absent Type = iota
	Regular
	Directory
	Symlink
	Special // a socket, a FIFO or a device
)

// Stat describes an entry. Times are nanoseconds since 1970.
type Stat struct {
	Type          Type
	Mode          uint32 // permissions, with the setuid, setgid and sticky bits
	UID, GID      uint32
	Size          int64
	Allocated     int64 // the bytes that it takes on the disk, so without its holes
	Device, Inode uint64
	Modified      int64
	Changed       int64 // ctime, which a program cannot set
	Born          int64 // 0 if the file system does not say
	MountPoint    bool  // only Linux says; elsewhere, compare devices
}

// Attributes are extended attributes, by name. On Linux they include the ACLs.
type Attributes map[string]string

// Attributed is an open file or directory.
type Attributed interface {
	Attributes() Attributes
	ChangeAttributes(from, to Attributes) error
}

// A Dir is an open directory. A name is always a single path element.
type Dir interface {
	Attributed
	Names() ([]string, error)
	// Stat reports a missing entry as one of type Absent.
	Stat(name string) (Stat, error)
	Readlink(name string) (string, error)
	OpenDir(name string) (Dir, error)
	// Open opens a file for reading. It never waits on a FIFO.
	Open(name string) (File, error)
	// Create makes a new private file, and fails if the name exists.
	Create(name string) (File, error)
	// Overwrite opens a file for writing, and empties it.
	Overwrite(name string) (File, error)
	// Mkdir makes a private directory.
	Mkdir(name string) error
	Symlink(target, name string) error
	Rename(from, to string) error
	Remove(name string) error
	RemoveDir(name string) error
	Chmod(name string, mode uint32) error
	Chown(name string, uid, gid uint32) error
	SetModified(name string, nanoseconds int64) error
	FileSystem() FileSystem
	Close() error
}

// A File is an open file.
type File interface {
	Attributed
	io.ReaderAt
	io.WriterAt
	io.Closer
	Stat() (Stat, error)
	Chmod(mode uint32) error
	Truncate(size int64) error
	// NextData returns the offset of the first byte, from this one on, that is not
	// known to lie in a hole. If there is none, it is past the end of any file.
	NextData(offset int64) int64
	// HasWriter reports whether the kernel says that some process has the file
	// open or mapped for writing. Only Linux says, only to the file's owner, and
	// not on a network file system.
	HasWriter() bool
	// Clone makes a new file at path that shares this one's blocks.
	Clone(path string) error
}

// A FileSystem is what a scan must know of one.
type FileSystem struct {
	// HoldsNoWork is set if it is read-only, or is a view of the kernel, as /proc is.
	HoldsNoWork bool
	// MissesWrites is set if a write through a mapping may leave a file's times as
	// they were, although nobody had the file open when those were read.
	MissesWrites bool
}

// ErrNotRegular is returned for an entry that was to be read as a file.
var ErrNotRegular = errors.New("not a regular file")

// IsGone reports whether err says that an entry is missing, or is no longer of
// the type that it had a moment ago.
func IsGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) ||
		errors.Is(err, syscall.ELOOP) || errors.Is(err, ErrNotRegular)
}

// ReadFile returns a regular file's contents, cut off after limit bytes.
func ReadFile(dir Dir, name string, limit int64) ([]byte, error) {
	stat, err := dir.Stat(name)
	if err != nil {
		return nil, err
	}
	if stat.Type == Absent {
		return nil, fs.ErrNotExist
	}
	if stat.Type != Regular {
		return nil, ErrNotRegular
	}
	file, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, limit))
}

// ReadPath is [ReadFile] for an absolute path with no symlink in it.
func ReadPath(path string, limit int64) ([]byte, error) {
	dir, err := Reach(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return ReadFile(dir, filepath.Base(path), limit)
}
