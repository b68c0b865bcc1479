package guard

import (
	"strings"
	"sync"

	"github.com/contain/contain/linux/internal/caller"
	"golang.org/x/sys/unix"
)

// A Scope is a set of granted files and directory trees. It holds them as
// descriptors, so that like a Landlock rule it follows a directory that is
// renamed, and does not pass to another that takes its name.
type Scope struct {
	FDs []int // owned by the scope, and not to be changed after the first Holds

	// Two indexes make a decision cost the same however many grants there are.
	index       sync.Once
	byID        map[caller.FileID]grant
	byFirstPath map[string]grant // directories, by where they were; only a hint
}

type grant struct {
	fd   int
	info caller.Info
}

// Close releases the descriptors.
func (s *Scope) Close() {
	for _, fd := range s.FDs {
		_ = unix.Close(fd)
	}
	s.FDs = nil
}

// Holds is the allow decision. It reports whether a pinned file is a grant, lies
// beneath a granted directory, or is in no directory at all, as a pipe is.
//
// It remembers no earlier answer, because a directory can be moved out of a grant
// at any time. When it cannot tell, it says no.
func (s *Scope) Holds(c *caller.Caller, target caller.Location) bool {
	s.index.Do(func() { s.buildIndexes(c) })

	// The usual case, a path relative to the root, needs no look in /proc: the kernel
	// found the file without leaving a granted directory. The mount must be the grant's
	// too, because another mount of that directory can have other mounts beneath it.
	start, startIsGrant := s.byID[target.Beneath.ID]
	if startIsGrant && start.info.IsDir() && start.info.Mount == target.Beneath.Mount {
		return true
	}

	info := caller.InfoOf(target.File)
	_, fileIsGrant := s.byID[info.ID]
	if fileIsGrant {
		return true
	}
	path := c.PathOf(target.File)
	pathIsUnknown := path == "" // nearly always because it is too long to print
	if pathIsUnknown {
		return s.holdsDeepFile(c, target)
	}
	if caller.Anonymous(path, info) {
		return true
	}

	// Each directory on the file's path may be a grant. The two loops only find
	// candidates, and isBeneath alone accepts one.
	ancestors := ancestorsOf(path)
	for _, dir := range ancestors {
		candidate, found := s.byFirstPath[dir]
		if found && candidate.isBeneath(c, path, info) {
			return true
		}
	}
	// A grant may have been renamed since. Asking the kernel is slower, so it comes second.
	for _, dir := range ancestors {
		candidate, found := s.byID[caller.InfoAt(unix.AT_FDCWD, dir).ID]
		if found && candidate.isBeneath(c, path, info) {
			return true
		}
	}
	return false
}

func (s *Scope) buildIndexes(c *caller.Caller) {
	s.byID, s.byFirstPath = map[caller.FileID]grant{}, map[string]grant{}
	for _, fd := range s.FDs {
		g := grant{fd: fd, info: caller.InfoOf(fd)}
		if g.info == (caller.Info{}) {
			continue // it would match every other file that cannot be described
		}
		s.byID[g.info.ID] = g
		if g.info.IsDir() {
			s.byFirstPath[c.PathOf(fd)] = g
		}
	}
}

// ancestorsOf returns "/a" and "/a/b" for "/a/b/c". It leaves out "/", which cannot be granted.
func ancestorsOf(path string) []string {
	var dirs []string
	for end := 1; end < len(path); end++ {
		if path[end] == '/' {
			dirs = append(dirs, path[:end])
		}
	}
	return dirs
}

// isBeneath reports whether a file lies beneath the grant g. path is where the
// kernel says that the file is, which has no symlinks and no "..".
func (g grant) isBeneath(c *caller.Caller, path string, file caller.Info) bool {
	grantPath := c.PathOf(g.fd)
	// A path too long to print comes back empty. With the slash that is added below,
	// it would be a prefix of every path.
	if !g.info.IsDir() || grantPath == "" {
		return false
	}
	// The slash keeps /work/app from matching /work/app2.
	rest, hasPrefix := strings.CutPrefix(path, grantPath+"/")
	if !hasPrefix {
		return false
	}

	// The prefix is proof only if both paths mean what they say. Two things can spoil that:
	//
	//   - The kernel prints a removed directory as "NAME (deleted)", and another
	//     directory may really have that name.
	//   - A path says where a file is only within one mount. Another mount may be
	//     in another namespace, or detached, and print the same path.
	//
	// A file on another mount that has no name left cannot be found again. Its path
	// is taken on trust, since a change to it shows in no directory.
	grantMayBeRemoved := strings.HasSuffix(grantPath, " (deleted)")
	onGrantsMount := file.Mount == g.info.Mount
	prefixIsProof := !grantMayBeRemoved && (onGrantsMount || file.Unlinked)
	if prefixIsProof {
		return true
	}
	return g.leadsTo(c, rest, file)
}

// leadsTo reports whether the kernel finds the file by going down from g along path.
func (g grant) leadsTo(c *caller.Caller, path string, file caller.Info) bool {
	// The caller has reached the file already, so need not be able to search this way.
	restore := c.RaiseCapabilities()
	defer restore()
	how := unix.OpenHow{
		Flags:   unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	}
	found, err := c.Keep(unix.Openat2(g.fd, path, &how))
	if err != nil || !caller.InfoOf(found).SameFile(file) {
		return false
	}
	// A private /tmp may show a file of the host's on a read-only mount. That is no
	// grant of the same file on the host's own mount.
	var mount unix.Statfs_t
	return unix.Fstatfs(found, &mount) == nil && mount.Flags&unix.ST_RDONLY == 0
}
