package guard

import (
	"slices"
	"strings"

	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

// A Scope is a set of files and directory trees. It holds them as descriptors,
// so that like a Landlock rule it follows a directory that is renamed.
type Scope struct {
	FDs   []int // owned by the scope
	infos []fileInfo
}

// Close releases the descriptors.
func (s *Scope) Close() {
	for _, fd := range s.FDs {
		_ = unix.Close(fd)
	}
	s.FDs = nil
}

// holds reports whether the pinned target lies in the scope, or in no directory at all.
func (s *Scope) holds(c *caller, target location) bool {
	for _, fd := range s.FDs[len(s.infos):] {
		s.infos = append(s.infos, infoOf(fd))
	}
	if target.beneath.kind == unix.S_IFDIR && slices.Contains(s.infos, target.beneath) {
		return true // the usual case, a path relative to the root, needs no look in /proc
	}
	info, path := infoOf(target.file), c.pathOf(target.file)
	for i, grant := range s.infos {
		if grant.is(info) {
			return true
		}
		if grant.kind != unix.S_IFDIR {
			continue
		}
		// A path says where a file is only within the grant's own mount. Any other
		// might belong to another mount namespace, so it has to be found again.
		rest, ok := strings.CutPrefix(path, c.pathOf(s.FDs[i])+"/")
		if ok && len(rest)+1 < len(path) && (info.mount == grant.mount || info.unlinked || foundBeneath(c, s.FDs[i], rest, info)) {
			return true
		}
	}
	if path == "" {
		return s.holdsDeep(c, target)
	}
	return nameless(path, info)
}

// nameless reports whether a file is a pipe, a socket or a memfd.
func nameless(path string, info fileInfo) bool {
	return strings.HasPrefix(path, "pipe:[") || strings.HasPrefix(path, "socket:[") ||
		strings.HasPrefix(path, "/memfd:") && info.unlinked
}

func foundBeneath(c *caller, dir int, path string, want fileInfo) bool {
	defer c.disguise.lift()()
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	fd, err := c.keep(unix.Openat2(dir, path, &how))
	return err == nil && infoOf(fd).is(want)
}

// holdsDeep places a file whose path is too long for the kernel to print. It
// asks Landlock: a thread that may read only within the scope opens the file,
// or else the directory that holds it.
func (s *Scope) holdsDeep(c *caller, target location) (inside bool) {
	candidates := []int{target.file}
	if target.path != "" {
		if found, err := c.walk(target.name); err == nil && infoOf(found.file).is(infoOf(target.file)) && found.base != ".." {
			candidates = append(candidates, found.dir)
		}
	}
	const reading = landlock.ReadFile | landlock.ReadDir
	rules, err := landlock.NewRuleset(reading | landlock.WriteFile)
	if err != nil {
		return false
	}
	defer rules.Close()
	for i, grant := range s.infos {
		if grant.kind == unix.S_IFDIR && rules.Allow(s.FDs[i], reading|landlock.WriteFile) != nil {
			return false
		}
	}
	thread.Run(func() {
		if rules.Restrict() != 0 {
			return
		}
		for _, fd := range candidates {
			if _, err := c.reopen(fd); err == nil {
				inside = true
			}
		}
	})
	return inside
}

// reopen opens a pinned file or directory, in whichever way its mode allows.
// It leaves other kinds alone, since opening a device or a FIFO has effects.
func (c *caller) reopen(file int) (int, error) {
	if kind := infoOf(file).kind; kind != unix.S_IFREG && kind != unix.S_IFDIR {
		return -1, unix.ENOTTY
	}
	fd, err := c.keep(unix.Open(ownLink(file), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
	if err != nil {
		if fd, err = c.keep(unix.Open(ownLink(file), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)); err != nil {
			return -1, errOpaque
		}
	}
	return fd, nil
}
