//go:build linux || darwin

package hardlink

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const openDir = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

type inode struct{ device, number uint64 }

func inodeOf(stat *unix.Stat_t) inode {
	return inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs between systems
}

// A directory is one that the scan has been in.
type directory struct {
	inode
	path   string
	parent *directory // nil for one of [Places.Dirs]
}

// A name is an entry of a directory.
type name struct {
	dir  *directory
	base string
}

func (n name) path() string { return n.dir.path + "/" + n.base }

// A file has several names, of which these are inside.
type file struct {
	stat  unix.Stat_t
	names []name
}

// A survey is what one scan finds.
type survey struct {
	shared []*file      // those with a name outside, by path
	staged []*directory // those that hold a stage, of another launch or a killed one
}

// Find returns a path of each file that [Detach] would replace. It changes nothing.
func Find(places Places, progress func(string)) (paths []string) {
	defer report(progress, new(detacher).status)()
	for _, f := range scan(places).shared {
		paths = append(paths, f.names[0].path())
	}
	return paths
}

// A scanner reads several directories at once.
type scanner struct {
	except  map[string]bool
	slots   chan struct{} // limits the workers
	workers sync.WaitGroup

	mu      sync.Mutex // guards the rest
	visited map[inode]bool
	linked  map[inode]*file
	staged  []*directory
}

func scan(places Places) (found survey) {
	s := &scanner{
		except: map[string]bool{}, slots: make(chan struct{}, 2*runtime.GOMAXPROCS(0)),
		visited: map[inode]bool{}, linked: map[inode]*file{},
	}
	for _, path := range places.Except {
		s.except[path] = true
	}
	// One at a time and the outer first, so that a directory in another is part of it.
	for _, path := range slices.Sorted(slices.Values(places.Dirs)) {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil {
			s.enter(unix.AT_FDCWD, path, &directory{inode: inodeOf(&stat), path: path})
		}
		s.workers.Wait()
	}
	for _, f := range s.linked {
		if len(f.names) < int(f.stat.Nlink) && f.canChange() {
			slices.SortFunc(f.names, compareNames)
			found.shared = append(found.shared, f)
		}
	}
	slices.SortFunc(found.shared, func(a, b *file) int { return compareNames(a.names[0], b.names[0]) })
	found.staged = s.staged
	return found
}

func compareNames(a, b name) int {
	if a.dir != b.dir {
		return strings.Compare(a.dir.path, b.dir.path)
	}
	return strings.Compare(a.base, b.base)
}

// enter reads dir, which is base in the directory at, unless it was reached by another way.
func (s *scanner) enter(at int, base string, dir *directory) {
	if s.except[dir.path] {
		return
	}
	s.mu.Lock()
	seen := s.visited[dir.inode]
	s.visited[dir.inode] = true
	s.mu.Unlock()
	if seen {
		return
	}
	fd, err := unix.Openat(at, base, openDir, 0)
	if err != nil {
		return
	}
	select {
	case s.slots <- struct{}{}:
		s.workers.Go(func() {
			s.read(fd, dir)
			<-s.slots
		})
	default:
		s.read(fd, dir)
	}
}

func (s *scanner) read(fd int, dir *directory) {
	handle := os.NewFile(uintptr(fd), dir.path)
	defer handle.Close()
	entries, _ := handle.Readdirnames(0)
	var stat unix.Stat_t
	for _, base := range entries {
		if unix.Fstatat(fd, base, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
			continue
		}
		switch kind := stat.Mode & unix.S_IFMT; {
		case kind == unix.S_IFDIR && base == stageName:
			s.mu.Lock()
			s.staged = append(s.staged, dir)
			s.mu.Unlock()
		case kind == unix.S_IFDIR:
			s.enter(fd, base, &directory{inode: inodeOf(&stat), path: filepath.Join(dir.path, base), parent: dir})
		case kind == unix.S_IFREG && stat.Nlink > 1:
			s.add(name{dir, base}, &stat)
		}
	}
}

func (s *scanner) add(n name, stat *unix.Stat_t) {
	if s.except[n.path()] {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.linked[inodeOf(stat)]
	if f == nil {
		f = &file{stat: *stat}
		s.linked[inodeOf(stat)] = f
	}
	f.names = append(f.names, n)
}

// canChange reports whether this user could change the file by a name inside.
func (f *file) canChange() bool {
	return slices.ContainsFunc(f.names, func(n name) bool {
		err := unix.Access(n.path(), unix.W_OK)
		if errors.Is(err, unix.EACCES) { // its owner can change its mode
			return int(f.stat.Uid) == os.Geteuid() && !errors.Is(unix.Access(n.dir.path, unix.W_OK), unix.EROFS)
		}
		return !errors.Is(err, unix.EROFS) && !errors.Is(err, unix.EPERM)
	})
}
