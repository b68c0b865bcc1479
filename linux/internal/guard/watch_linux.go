package guard

import (
	"bytes"
	"encoding/binary"
	"path"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"golang.org/x/sys/unix"
)

// A pathArg gives the arguments that hold a dirfd and a path.
type pathArg struct{ dirfd, path int }

const cwd = -1 // in place of a dirfd argument

// A watcher foresees whether Landlock will refuse a call. A wrong guess costs
// a line in a report, and nothing else.
type watcher struct {
	op       core.Op
	from, to pathArg
	flags    int // the argument with flags; 0 if there is none
}

var watchers = map[string]watcher{
	"open": {op: core.OpWrite}, "openat": {op: core.OpWrite}, "openat2": {op: core.OpWrite}, "creat": {op: core.OpWrite},

	"truncate":   {op: core.OpTruncate, to: pathArg{cwd, 0}},
	"mkdir":      {op: core.OpMkdir, to: pathArg{cwd, 0}},
	"mkdirat":    {op: core.OpMkdir, to: pathArg{0, 1}},
	"mknod":      {op: core.OpCreate, to: pathArg{cwd, 0}},
	"mknodat":    {op: core.OpCreate, to: pathArg{0, 1}},
	"symlink":    {op: core.OpCreate, to: pathArg{cwd, 1}},
	"symlinkat":  {op: core.OpCreate, to: pathArg{1, 2}},
	"bind":       {op: core.OpCreate},
	"unlink":     {op: core.OpRemove, to: pathArg{cwd, 0}},
	"unlinkat":   {op: core.OpRemove, to: pathArg{0, 1}},
	"rmdir":      {op: core.OpRemove, to: pathArg{cwd, 0}},
	"rename":     {op: core.OpRename, from: pathArg{cwd, 0}, to: pathArg{cwd, 1}},
	"renameat":   {op: core.OpRename, from: pathArg{0, 1}, to: pathArg{2, 3}},
	"renameat2":  {op: core.OpRename, from: pathArg{0, 1}, to: pathArg{2, 3}, flags: 4},
	"link":       {op: core.OpLink, from: pathArg{cwd, 0}, to: pathArg{cwd, 1}},
	"linkat":     {op: core.OpLink, from: pathArg{0, 1}, to: pathArg{2, 3}, flags: 4},
	"mount":      {op: core.OpMount, to: pathArg{cwd, 1}},
	"umount2":    {op: core.OpMount, to: pathArg{cwd, 0}},
	"move_mount": {op: core.OpMount, to: pathArg{2, 3}},
	"pivot_root": {op: core.OpMount, to: pathArg{cwd, 0}},
}

func (a pathArg) dirfdOf(c *caller) int {
	if a.dirfd == cwd {
		return unix.AT_FDCWD
	}
	return c.int(a.dirfd)
}

// locate walks the path in argument arg.
func (c *caller) locate(dirfd, arg int, follow bool) (location, error) {
	n, err := c.readName(dirfd, arg, follow)
	if err != nil {
		return location{}, err
	}
	return c.walk(n)
}

// watch notes a refusal if Landlock is about to refuse the call. A call that
// would fail anyway, say on a missing directory, is no refusal.
func (g *Guard) watch(c *caller) {
	w := watchers[c.Syscall()]
	if w.op == core.OpWrite {
		g.watchOpen(c)
		return
	}
	var to location
	var err error
	if c.Syscall() == "bind" {
		to, err = c.walk(c.socketName())
	} else {
		to, err = c.locate(w.to.dirfdOf(c), w.to.path, w.op == core.OpTruncate || w.op == core.OpMount)
	}
	if err != nil {
		return
	}
	switch exists := to.file >= 0; w.op {
	case core.OpRename, core.OpLink:
		g.watchMove(c, w, to)
	case core.OpTruncate:
		if infoOf(to.file).kind == unix.S_IFREG {
			g.watchData(c, w.op, to)
		}
	case core.OpMount:
		if exists {
			c.refuse(w.op, c.pathOf(to.file))
		}
	default:
		if exists == (w.op == core.OpRemove) {
			g.refusesEntry(c, w.op, to)
		}
	}
}

func (g *Guard) watchOpen(c *caller) {
	open, ok := c.decodeOpen()
	if !ok {
		open, ok = c.decodeOpenat2()
	}
	if !ok || open.has(unix.O_PATH) || open.flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) == 0 {
		return
	}
	target, err := open.locate(c)
	if err != nil {
		return
	}
	switch kind := infoOf(target.file).kind; {
	case target.file < 0:
		if open.has(unix.O_CREAT) {
			g.refusesEntry(c, core.OpCreate, target)
		}
	case open.has(unix.O_TMPFILE):
		if kind == unix.S_IFDIR && !g.Scope.holds(c, target) {
			c.refuse(core.OpCreate, c.pathOf(target.file))
		}
	case open.has(unix.O_CREAT | unix.O_EXCL), kind == unix.S_IFDIR, kind == unix.S_IFLNK:
	case open.writes():
		g.watchData(c, core.OpWrite, target)
	case open.has(unix.O_TRUNC) && kind == unix.S_IFREG:
		g.watchData(c, core.OpTruncate, target)
	}
}

func (g *Guard) watchData(c *caller, op core.Op, target location) {
	judged := op != core.OpTruncate || g.Handled&landlock.Truncate != 0
	if judged && !g.Scope.holds(c, target) && !g.DataOnly.holds(c, target) {
		c.refuse(op, c.pathOf(target.file))
	}
}

func (g *Guard) watchMove(c *caller, w watcher, to location) {
	flags, linking := 0, w.op == core.OpLink
	if w.flags != 0 {
		flags = c.int(w.flags)
	}
	n, err := c.readName(w.from.dirfdOf(c), w.from.path, linking && flags&unix.AT_SYMLINK_FOLLOW != 0)
	var from location
	if err == nil && n.path == "" && linking && flags&unix.AT_EMPTY_PATH != 0 {
		from, err = pinned(c.pinDescriptor(n.dirfd))
	} else if err == nil {
		from, err = c.walk(n)
	}
	occupied := to.file >= 0 && (linking || flags&unix.RENAME_NOREPLACE != 0)
	if err != nil || from.file < 0 || occupied || infoOf(from.file).mount != infoOf(to.dir).mount {
		return
	}
	switch {
	case linking && g.refusesEntry(c, core.OpCreate, to):
	case linking && !g.Scope.holds(c, from):
		c.refuse(w.op, c.pathOf(from.file))
	case !linking && (g.refusesEntry(c, w.op, from) || g.refusesEntry(c, w.op, to)):
	case g.Handled&landlock.Refer == 0 && !infoOf(from.dir).is(infoOf(to.dir)):
		// ABI 1 refuses every move between directories.
		c.refuse(w.op, c.pathOf(from.file))
	}
}

// refusesEntry notes a refusal unless the directory that holds target may change.
func (g *Guard) refusesEntry(c *caller, op core.Op, target location) bool {
	if dir, _ := pinned(target.dir, nil); g.Scope.holds(c, dir) {
		return false
	}
	if dir := c.pathOf(target.dir); dir != "" {
		c.refuse(op, path.Join(dir, target.base))
	} else {
		c.refuse(op, "")
	}
	return true
}

// socketName returns the file that bind would create; its path is empty for
// any other kind of address.
func (c *caller) socketName() name {
	n := name{dirfd: unix.AT_FDCWD}
	address := make([]byte, min(max(c.int(2), 2), unix.SizeofSockaddrUnix))
	if _, err := c.read(c.Args[1], address); err == nil && binary.NativeEndian.Uint16(address) == unix.AF_UNIX {
		text, _, _ := bytes.Cut(address[2:], []byte{0})
		n.path = string(text)
	}
	return n
}
