//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A state is all that can be changed about one file.
type state struct {
	Mode                string
	UID, GID            uint32
	Links               uint64
	Content             string
	Atime, Mtime, Ctime int64
	Xattrs              string
	Flags               uint32
}

// inspect reads a file's state. What the user may not read is left empty.
func inspect(path string, follow bool) state {
	stat, list, get := unix.Lstat, unix.Llistxattr, unix.Lgetxattr
	if follow {
		stat, list, get = unix.Stat, unix.Listxattr, unix.Getxattr
	}
	var st unix.Stat_t
	check(stat(path, &st))
	s := state{
		Mode: fmt.Sprintf("%o", st.Mode), UID: st.Uid, GID: st.Gid, Links: widen(st.Nlink),
		Atime: st.Atim.Nano(), Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(),
	}
	var buf [1024]byte
	if n, err := list(path, buf[:]); err == nil && n > 0 {
		for _, name := range slices.Sorted(strings.SplitSeq(string(buf[:n-1]), "\x00")) {
			n, _ := get(path, name, buf[:])
			s.Xattrs += fmt.Sprintf("%s=%x ", name, buf[:max(n, 0)])
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		if !follow {
			s.Content = must(os.Readlink(path))
		}
	case unix.S_IFREG, unix.S_IFDIR:
		if st.Mode&unix.S_IFMT == unix.S_IFREG {
			s.Content = fmt.Sprint(st.Size, " bytes")
		}
		// Not os.ReadFile, whose further calls add up under an emulator.
		if fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			defer unix.Close(fd)
			s.Flags = uint32(flagsOf(fd))
			data := make([]byte, st.Size)
			if n, _ := unix.Read(fd, data); n > 0 {
				s.Content += fmt.Sprintf(", sum %x", crc32.ChecksumIEEE(data))
			}
		}
	}
	return s
}

func widen[T uint16 | uint32 | uint64](n T) uint64 { return uint64(n) }

// timeless drops the times that came from the clock, so that two runs compare.
func (s state) timeless() state {
	for _, t := range []*int64{&s.Atime, &s.Mtime, &s.Ctime} {
		if time.Since(time.Unix(0, *t)).Abs() < 24*time.Hour {
			*t = 0
		}
	}
	return s
}

// A snapshot holds a tree's files by relative name.
type snapshot map[string]state

func snap(dir string) snapshot {
	s := snapshot{}
	walk(dir, func(path string) { s["."+path[len(dir):]] = inspect(path, false) })
	return s
}

func (s snapshot) timeless() snapshot {
	out := snapshot{}
	for name, file := range s {
		out[name] = file.timeless()
	}
	return out
}

// diff returns "" if the trees are the same.
func (s snapshot) diff(got snapshot) string {
	if maps.Equal(s, got) {
		return ""
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(got))
	slices.Sort(names)
	var out strings.Builder
	for _, name := range slices.Compact(names) {
		if s[name] != got[name] {
			fmt.Fprintf(&out, "\n  %s\n    want %+v\n    got  %+v", name, s[name], got[name])
		}
	}
	return out.String()
}

// stamp gives a tree fixed times. A read leaves an access time in the future alone.
func stamp(dir string) {
	times := []unix.Timespec{{Sec: 4e9}, {Sec: 1e9}}
	walk(dir, func(path string) { check(unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW)) })
}

// freeze returns a function that reports how dir has changed since the call.
func freeze(dir string) (changes func() string) {
	stamp(dir)
	before := snap(dir)
	return func() string { return before.diff(snap(dir)) }
}

func walk(dir string, visit func(path string)) {
	check(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			visit(path)
		}
		return err
	}))
}
