// Package observe foresees which calls the kernel will refuse, for --explain and
// learn. Neither Landlock nor a read-only mount says what it has refused, so the
// call is looked at before it runs.
//
// It is no part of the boundary. It is never shown a call that the guard decides,
// it has no way to reply to one, and all that it returns is a report. A wrong
// guess costs a line in that report.
package observe

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// Grants is a set of files and directory trees that Landlock has rules for.
type Grants interface {
	Holds(*caller.Caller, caller.Location) bool
}

// An Observer knows what the kernel was told.
type Observer struct {
	Writable Grants
	DataOnly Grants          // devices and inherited output
	Handled  landlock.Rights // what Landlock judges on this kernel
	Sockets  *Sockets

	// ReadOnlyMounts says that the command runs under the namespace layer, where
	// a read-only mount can refuse a change inside a grant too.
	ReadOnlyMounts bool
}

// Foresee returns the refusal that a call is about to meet, or nil. A call that
// would fail anyway, say on a missing directory, meets none.
func (o Observer) Foresee(c *caller.Caller, rule seccomp.Rule) *core.Refusal {
	var refusal *core.Refusal
	// A caller that cannot be inspected goes unreported.
	_ = c.WithCredentials(func() error {
		refusal = call{Observer: o, Caller: c, rule: &rule}.foresee()
		return nil
	})
	return refusal
}

// A call is one watched syscall.
type call struct {
	Observer
	*caller.Caller
	rule *seccomp.Rule
}

func (c call) foresee() *core.Refusal {
	switch c.rule.Op {
	case core.OpWrite:
		return c.open()
	case core.OpTruncate:
		return c.truncate()
	case core.OpCreate, core.OpMkdir:
		return c.create()
	case core.OpRemove:
		return c.remove()
	case core.OpRename:
		return c.rename()
	case core.OpLink:
		return c.link()
	case core.OpMount:
		return c.mount()
	case core.OpConnect:
		return c.connect()
	default:
		return c.changeMetadata()
	}
}

// checkData judges writing or truncating a file that exists.
func (c call) checkData(op core.Op, file caller.Location) *core.Refusal {
	landlockJudges := op != core.OpTruncate || c.Handled&landlock.Truncate != 0
	if landlockJudges && !c.Writable.Holds(c.Caller, file) && !c.DataOnly.Holds(c.Caller, file) {
		return c.refusal(op, file)
	}
	// A read-only mount does not stop data from going to a device or a FIFO.
	if c.onReadOnlyMount(file.File) && !caller.InfoOf(file.File).IsSpecial() {
		return c.refusal(op, file)
	}
	return nil
}

// checkEntry judges making or removing a name, which changes its directory.
func (c call) checkEntry(op core.Op, entry caller.Location) *core.Refusal {
	if c.mayChangeDirectory(entry.Dir) && !c.isLayerMountPoint(entry) {
		return nil
	}
	return &core.Refusal{Op: op, Path: c.EntryPath(entry)}
}

func (c call) mayChangeDirectory(dir int) bool {
	return c.Writable.Holds(c.Caller, caller.At(dir)) && !c.onReadOnlyMount(dir)
}

func (c call) onReadOnlyMount(file int) bool {
	if !c.ReadOnlyMounts {
		return false
	}
	var fs unix.Statfs_t
	err := unix.Fstatfs(file, &fs)
	return err == nil && fs.Flags&unix.ST_RDONLY != 0
}

// isLayerMountPoint reports whether an entry is held in place by a mount, as the
// layer holds a protected path and the directories above it.
func (c call) isLayerMountPoint(entry caller.Location) bool {
	return c.ReadOnlyMounts && entry.File >= 0 && caller.InfoOf(entry.File).Mount != caller.InfoOf(entry.Dir).Mount
}

func (c call) refusal(op core.Op, file caller.Location) *core.Refusal {
	return &core.Refusal{Op: op, Path: c.PathOf(file.File)}
}
