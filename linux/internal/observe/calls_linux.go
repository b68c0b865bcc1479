package observe

import (
	"encoding/binary"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// Whether a path's last symlink is followed.
const (
	follow   = true
	noFollow = false
)

func (c call) walk(file seccomp.File, followLast bool) (caller.Location, error) {
	name, err := c.ReadName(file, followLast)
	if err != nil {
		return caller.Location{}, err
	}
	return c.Walk(name)
}

func (c call) open() *core.Refusal {
	flags := c.openFlags()
	onlyReads := flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) == 0
	if onlyReads || flags.Has(unix.O_PATH) {
		return nil
	}
	target, err := c.LocateOpen(c.rule.Target, flags)
	if err != nil {
		return nil
	}
	if target.File < 0 {
		if flags.Has(unix.O_CREAT) {
			return c.checkEntry(core.OpCreate, target)
		}
		return nil
	}

	info := caller.InfoOf(target.File)
	if flags.Has(unix.O_TMPFILE) {
		if info.IsDir() && !c.mayChangeDirectory(target.File) {
			return c.refusal(core.OpCreate, target)
		}
		return nil
	}
	failsAnyway := flags.Has(unix.O_CREAT|unix.O_EXCL) || info.IsDir() || info.Type == unix.S_IFLNK
	switch {
	case failsAnyway:
		return nil
	case flags.Writes():
		return c.checkData(core.OpWrite, target)
	case flags.Has(unix.O_TRUNC) && info.Type == unix.S_IFREG:
		return c.checkData(core.OpTruncate, target)
	default:
		return nil
	}
}

func (c call) openFlags() caller.OpenFlags {
	switch c.rule.Syscall {
	case "creat":
		return unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	case "openat2":
		// They come first in struct open_how. If that cannot be read, they stay O_RDONLY.
		var flags [8]byte
		_, _ = c.Read(c.Args.Get(seccomp.Third), flags[:])
		return caller.OpenFlags(binary.NativeEndian.Uint64(flags[:]))
	default:
		return caller.OpenFlags(c.Args.Int(c.rule.Flags))
	}
}

func (c call) truncate() *core.Refusal {
	target, err := c.walk(c.rule.Target, follow)
	if err != nil || caller.InfoOf(target.File).Type != unix.S_IFREG {
		return nil
	}
	return c.checkData(core.OpTruncate, target)
}

func (c call) create() *core.Refusal {
	if c.rule.Syscall == "bind" {
		return c.bind()
	}
	entry, err := c.walk(c.rule.Target, noFollow)
	existsAlready := entry.File >= 0
	if err != nil || existsAlready {
		return nil
	}
	return c.checkEntry(c.rule.Op, entry)
}

func (c call) remove() *core.Refusal {
	entry, err := c.walk(c.rule.Target, noFollow)
	if err != nil || entry.File < 0 {
		return nil
	}
	return c.checkEntry(core.OpRemove, entry)
}

// mount is refused everywhere.
func (c call) mount() *core.Refusal {
	target, err := c.walk(c.rule.Target, follow)
	if err != nil || target.File < 0 {
		return nil
	}
	return c.refusal(core.OpMount, target)
}

// changeMetadata judges chmod and its kin where the guard does not, which leaves
// only the mount to refuse them.
func (c call) changeMetadata() *core.Refusal {
	target, err := c.PinTarget(c.rule)
	if err != nil || !c.onReadOnlyMount(target.File) {
		return nil
	}
	return c.refusal(c.rule.Op, target)
}
