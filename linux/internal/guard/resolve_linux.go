package guard

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A name is a path argument, as the caller gave it.
type name struct {
	dirfd  int
	path   string
	follow bool // a symlink in the last place
	create bool // as by O_CREAT, which takes no trailing slash
}

// A location is where a name leads. The descriptors are O_PATH, or -1.
type location struct {
	name
	file int // -1 if the last component does not exist
	dir  int // holds the last component; only walk finds it
	base string

	beneath fileInfo // a directory that the walk never left, if one is known
}

func pinned(file int, err error) (location, error) { return location{file: file, dir: -1}, err }

// readName reads the path in argument arg.
func (c *caller) readName(dirfd, arg int, follow bool) (name, error) {
	path, err := c.readString(c.Args[arg], unix.PathMax)
	return name{dirfd: dirfd, path: path, follow: follow}, err
}

func (c *caller) pinStart(n name) (int, error) {
	switch {
	case n.path == "":
		return -1, unix.ENOENT
	case n.path[0] == '/':
		return c.pinLink("root")
	}
	return c.pinDescriptor(n.dirfd)
}

// pin returns the file that the kernel would find for the caller.
func (c *caller) pin(n name) (location, error) {
	start, err := c.pinStart(n)
	if err != nil {
		return location{}, err
	}
	// The kernel can do the whole walk unless it depends on who is asking: on the
	// caller's root directory, or on a link in /proc.
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS | unix.RESOLVE_BENEATH}
	if n.path[0] == '/' {
		how.Resolve = unix.RESOLVE_NO_MAGICLINKS | unix.RESOLVE_IN_ROOT
	}
	if !n.follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	if file, err := c.keep(unix.Openat2(start, n.path, &how)); err == nil {
		found := location{name: n, file: file, dir: -1}
		if how.Resolve&unix.RESOLVE_BENEATH != 0 {
			found.beneath = infoOf(start)
		}
		return found, nil
	}
	found, err := c.walk(n)
	if err == nil && found.file < 0 {
		err = unix.ENOENT
	}
	return found, err
}

const maxSymlinks = 40

// walk resolves n one component at a time, as the kernel would for the caller.
// A missing last component is no error, except in /proc, where none can be made.
func (c *caller) walk(n name) (location, error) {
	dir, err := c.pinStart(n)
	if err != nil {
		return location{}, err
	}
	held := len(c.fds)
	for path, links := n.path, 0; ; {
		base, rest, slash := strings.Cut(strings.TrimLeft(path, "/"), "/")
		last := strings.Trim(rest, "/") == ""
		file, err := c.lookup(dir, base)
		if last && slash && n.create && base != "." && base != ".." && !errors.Is(err, unix.EACCES) {
			return location{}, unix.EISDIR
		}
		if last && errors.Is(err, unix.ENOENT) && !onProc(dir) {
			return location{name: n, file: -1, dir: dir, base: base}, nil
		}
		if err != nil {
			return location{}, err
		}
		if infoOf(file).kind == unix.S_IFLNK && (slash || n.follow) {
			if links++; links > maxSymlinks {
				return location{}, unix.ELOOP
			}
			var text string
			if text, file, err = c.followLink(dir, base, file, last); err != nil {
				return location{}, err
			}
			if text != "" {
				if path = text; slash {
					path += "/" + rest
				}
				if dir, err = c.restart(dir, text); err != nil {
					return location{}, err
				}
				continue
			}
		}
		if slash && infoOf(file).kind != unix.S_IFDIR {
			return location{}, unix.ENOTDIR
		}
		if last {
			return location{name: n, file: file, dir: dir, base: base}, nil
		}
		dir, path = file, rest
		c.keepOnlyNewest(held)
	}
}

// keepOnlyNewest bounds the descriptors that a long walk holds.
func (c *caller) keepOnlyNewest(from int) {
	newest := len(c.fds) - 1
	for _, fd := range c.fds[from:newest] {
		_ = unix.Close(fd)
	}
	c.fds = append(c.fds[:from], c.fds[newest])
}

// restart returns the directory from which a symlink's text is resolved.
func (c *caller) restart(dir int, text string) (int, error) {
	if text[0] == '/' {
		return c.pinLink("root")
	}
	return dir, nil
}

// lookup pins one entry of dir without following it.
func (c *caller) lookup(dir int, base string) (int, error) {
	if base == "" {
		base = "."
	}
	if base == ".." {
		root, err := c.pinLink("root")
		if err != nil {
			return -1, err
		}
		if infoOf(root) == infoOf(dir) {
			base = "."
		}
	}
	const flags = unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC
	file, err := c.keep(unix.Openat(dir, base, flags, 0))
	if errors.Is(err, unix.EACCES) && c.disguise != nil && c.processDirOf(dir) == c.processID() {
		defer c.disguise.lift()()
		return c.keep(unix.Openat(dir, base, flags, 0))
	}
	return file, err
}

// followLink returns the text of the symlink base in dir. For a link in /proc
// that stands for a file and has no usable text, it returns that file.
func (c *caller) followLink(dir int, base string, link int, last bool) (text string, file int, err error) {
	const noSymFollow, procRootInode = 0x2000, 1
	var fs unix.Statfs_t
	if err := unix.Fstatfs(dir, &fs); err != nil {
		return "", -1, err
	}
	inProc := fs.Type == unix.PROC_SUPER_MAGIC
	switch {
	case fs.Flags&noSymFollow != 0:
		return "", -1, unix.ELOOP
	case inProc && infoOf(dir).id.inode != procRootInode:
		file, err = c.followMagicLink(dir, base)
		return "", file, err
	case inProc && base == "self":
		return strconv.Itoa(c.processID()), -1, nil
	case inProc && base == "thread-self":
		return strconv.Itoa(c.processID()) + "/task/" + strconv.Itoa(int(c.TID)), -1, nil
	case last:
		// fs.protected_symlinks speaks before RESOLVE_NO_SYMLINKS does.
		how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
		if _, err := c.keep(unix.Openat2(dir, base, &how)); errors.Is(err, unix.EACCES) {
			return "", -1, err
		}
	}
	if text, _ = readLink(link, ""); text == "" {
		return "", -1, unix.ENOENT
	}
	return text, -1, nil
}

// followMagicLink follows a link such as /proc/PID/fd/N. The guard can see into
// processes that the caller cannot, so from others it takes only named files.
func (c *caller) followMagicLink(dir int, base string) (int, error) {
	owner := c.processDirOf(dir)
	own := owner == c.processID()
	if own {
		defer c.disguise.lift()()
	} else if owner == 0 || owner == os.Getpid() {
		return -1, errOpaque
	}
	file, err := c.keep(unix.Openat(dir, base, unix.O_PATH|unix.O_CLOEXEC, 0))
	if err == nil && !own && nameless(c.pathOf(file), infoOf(file)) {
		return -1, errOpaque
	}
	return file, err
}

// processDirOf returns the process under whose /proc directory dir lies, or 0.
func (c *caller) processDirOf(dir int) int {
	_, rest, _ := strings.Cut(c.pathOf(dir), "/proc/")
	number, _, _ := strings.Cut(rest, "/")
	tid, err := strconv.Atoi(number)
	if err != nil || !onProc(dir) {
		return 0
	}
	return processOf(tid)
}

func onProc(dir int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(dir, &fs) == nil && fs.Type == unix.PROC_SUPER_MAGIC
}
