package caller

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// A path can mean one file to the caller and another to this process: they have
// their own working directory, descriptors and /proc/self, and perhaps their own
// root and mounts. The functions here find the caller's file. A mistake in them
// would pick the wrong file, but could not let a change out, because the guard
// judges the file that was pinned, however it was found.

// Pin pins the existing file that the kernel would find for the caller.
func (c *Caller) Pin(name Name) (Location, error) {
	start, err := c.pinStart(name)
	if err != nil {
		return Location{}, err
	}
	// One openat2 does the whole walk, unless that depends on who is asking. These
	// flags make it fail on a link in /proc, and on any step that would reach this
	// process's root directory in place of the caller's.
	how := unix.OpenHow{Flags: pinFile, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	relative := name.Path[0] != '/'
	if relative {
		how.Resolve |= unix.RESOLVE_BENEATH
	} else {
		how.Resolve |= unix.RESOLVE_IN_ROOT
	}
	if !name.Follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	file, err := c.Keep(unix.Openat2(start, name.Path, &how))
	if err == nil {
		found := Location{Name: name, File: file, Dir: -1}
		if relative {
			found.Beneath = InfoOf(start)
		}
		return found, nil
	}

	found, err := c.Walk(name)
	if err == nil && found.File < 0 {
		return Location{}, unix.ENOENT
	}
	return found, err
}

// pinStart pins the directory where a name starts. It refuses an empty path.
func (c *Caller) pinStart(name Name) (int, error) {
	switch {
	case name.Path == "":
		return -1, unix.ENOENT
	case name.Path[0] == '/':
		return c.pinLink("root")
	default:
		return c.pinDescriptor(name.DirFD)
	}
}

const maxSymlinks = 40 // the kernel's MAXSYMLINKS

// Walk resolves a name one component at a time, as the kernel would for the
// caller. A missing last component is no error, except in /proc, where none can
// be made.
func (c *Caller) Walk(name Name) (Location, error) {
	dir, err := c.pinStart(name)
	if err != nil {
		return Location{}, err
	}
	heldBefore := len(c.fds)
	path, links := name.Path, 0
	for {
		base, rest, slashFollows := strings.Cut(strings.TrimLeft(path, "/"), "/")
		last := strings.Trim(rest, "/") == ""
		file, err := c.lookup(dir, base)

		// The kernel says this of "new/" once it may search dir, whether or not the name exists.
		createsWithSlash := name.Create && last && slashFollows && base != "." && base != ".."
		if createsWithSlash && !errors.Is(err, unix.EACCES) {
			return Location{}, unix.EISDIR
		}
		if last && errors.Is(err, unix.ENOENT) && !onProc(dir) {
			return Location{Name: name, File: -1, Dir: dir, Base: base}, nil
		}
		if err != nil {
			return Location{}, err
		}

		info := InfoOf(file)
		if info.Type == unix.S_IFLNK && (slashFollows || name.Follow) {
			links++
			if links > maxSymlinks {
				return Location{}, unix.ELOOP
			}
			link, err := c.followLink(dir, base, file, last)
			if err != nil {
				return Location{}, err
			}
			if link.text != "" {
				dir, path = link.start, link.text
				if slashFollows {
					path += "/" + rest
				}
				continue
			}
			file, info = link.file, InfoOf(link.file)
		}

		if slashFollows && !info.IsDir() {
			return Location{}, unix.ENOTDIR
		}
		if last {
			return Location{Name: name, File: file, Dir: dir, Base: base}, nil
		}
		dir, path = file, rest
		c.closeAllBut(dir, heldBefore)
	}
}

// closeAllBut closes the descriptors from index from on, except keep, which is one
// of them. It bounds the number that a long walk holds.
func (c *Caller) closeAllBut(keep, from int) {
	for _, fd := range c.fds[from:] {
		if fd != keep {
			_ = unix.Close(fd)
		}
	}
	c.fds = append(c.fds[:from], keep)
}

// lookup pins one entry of dir, without following it.
func (c *Caller) lookup(dir int, base string) (int, error) {
	if base == "" {
		base = "."
	}
	if base == ".." {
		root, err := c.pinLink("root")
		if err != nil {
			return -1, err
		}
		atCallersRoot := InfoOf(root) == InfoOf(dir)
		if atCallersRoot {
			base = "."
		}
	}
	file, err := c.Keep(unix.Openat(dir, base, pinFile|unix.O_NOFOLLOW, 0))
	// A process may search its own /proc/PID/fd even if its credentials say no,
	// as they do once it has changed its user.
	if errors.Is(err, unix.EACCES) && c.lowered != nil && c.processOwning(dir) == c.processID() {
		restore := c.RaiseCapabilities()
		defer restore()
		return c.Keep(unix.Openat(dir, base, pinFile|unix.O_NOFOLLOW, 0))
	}
	return file, err
}
