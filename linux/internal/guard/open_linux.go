package guard

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"golang.org/x/sys/unix"
)

// openTruncating decides and performs an open that would empty a file without
// asking to write it, which Landlock below ABI 3 lets through. The guard opens
// the file, and gives the descriptor to the caller.
func (g *Guard) openTruncating(r *request) (int, error) {
	flags := caller.OpenFlags(r.Args.Int(r.rule.Flags))
	target, err := r.LocateOpen(r.rule.Target, flags)
	if err != nil {
		return 0, err
	}
	var fd int
	if target.File >= 0 {
		fd, err = g.openExisting(r, flags, target)
	} else {
		fd, err = g.create(r, flags, target)
	}
	if err != nil {
		return 0, err
	}
	return r.call.Give(fd, uint32(flags&unix.O_CLOEXEC))
}

func (g *Guard) openExisting(r *request, flags caller.OpenFlags, target caller.Location) (int, error) {
	if flags.Has(unix.O_CREAT | unix.O_EXCL) {
		return -1, unix.EEXIST
	}
	// Opening a FIFO waits for its other end, and /dev/tty would be the guard's terminal.
	if caller.InfoOf(target.File).IsSpecial() || !g.Scope.Holds(r.Caller, target) {
		return -1, r.refuse(target.File)
	}
	if err := r.confirm(); err != nil {
		return -1, err
	}
	// O_NOFOLLOW was applied when the file was pinned, and would now refuse the link in /proc.
	fd, err := r.Keep(unix.Open(caller.OwnLink(target.File), int(flags&^unix.O_NOFOLLOW|unix.O_CLOEXEC), 0))
	return fd, g.asRefusalIfReadOnly(r, target.File, err)
}

func (g *Guard) create(r *request, flags caller.OpenFlags, target caller.Location) (int, error) {
	if !flags.Has(unix.O_CREAT) {
		return -1, unix.ENOENT
	}
	// Landlock does not bind the guard, so it has to judge the new name itself.
	if !g.Scope.Holds(r.Caller, caller.At(target.Dir)) {
		return -1, &refusedError{op: core.OpCreate, path: r.EntryPath(target), errno: unix.EACCES}
	}
	umask, err := r.Umask()
	if err != nil {
		return -1, err
	}
	if err := r.confirm(); err != nil {
		return -1, err
	}
	modeArg := r.rule.Flags + 1
	mode := uint32(r.Args.Get(modeArg)) &^ umask
	// With O_EXCL, a file or symlink that has appeared since the check is not opened.
	fd, err := r.Keep(unix.Openat(target.Dir, target.Base, int(flags|unix.O_EXCL|unix.O_CLOEXEC), mode))
	if err == nil {
		_ = unix.Fchmod(fd, mode) // undoes the guard's own umask, where the file system has modes
	}
	return fd, err
}
