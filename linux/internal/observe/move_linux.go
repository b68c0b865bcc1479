package observe

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/landlock"
	"golang.org/x/sys/unix"
)

func (c call) rename() *core.Refusal {
	from, err := c.walk(c.rule.Source, noFollow)
	if err != nil || from.File < 0 {
		return nil
	}
	to, err := c.walk(c.rule.Target, noFollow)
	occupied := to.File >= 0 && c.Args.Int(c.rule.Flags)&unix.RENAME_NOREPLACE != 0
	if err != nil || occupied || c.crossesMountsAnyway(from.Dir, to.Dir) {
		return nil
	}
	if refusal := c.checkEntry(core.OpRename, from); refusal != nil {
		return refusal
	}
	if refusal := c.checkEntry(core.OpRename, to); refusal != nil {
		return refusal
	}
	return c.checkChangeOfDirectory(from, to)
}

func (c call) link() *core.Refusal {
	from, err := c.linkSource()
	if err != nil || from.File < 0 {
		return nil
	}
	to, err := c.walk(c.rule.Target, noFollow)
	occupied := to.File >= 0
	if err != nil || occupied || c.crossesMountsAnyway(from.File, to.Dir) {
		return nil
	}
	if refusal := c.checkEntry(core.OpCreate, to); refusal != nil {
		return refusal
	}
	// With a name inside a grant, the file could be written there.
	if !c.Writable.Holds(c.Caller, from) || c.onReadOnlyMount(from.File) {
		return c.refusal(core.OpLink, from)
	}
	return c.checkChangeOfDirectory(from, to)
}

func (c call) linkSource() (caller.Location, error) {
	flags := c.Args.Int(c.rule.Flags)
	name, err := c.ReadName(c.rule.Source, flags&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil {
		return caller.Location{}, err
	}
	if name.Path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return c.LocateDescriptor(name.DirFD)
	}
	return c.Walk(name)
}

// crossesMountsAnyway reports whether a rename or link would fail with EXDEV
// outside the boundary too. The layer makes each grant a mount of its own, so
// under it only a second file system counts.
func (c call) crossesMountsAnyway(from, to int) bool {
	a, b := caller.InfoOf(from), caller.InfoOf(to)
	if c.ReadOnlyMounts {
		return a.ID.Device != b.ID.Device
	}
	return a.Mount != b.Mount
}

// checkChangeOfDirectory applies Landlock ABI 1's rule, that no file may be moved
// or linked into another directory.
func (c call) checkChangeOfDirectory(from, to caller.Location) *core.Refusal {
	if c.Handled&landlock.Refer != 0 || caller.InfoOf(from.Dir).SameFile(caller.InfoOf(to.Dir)) {
		return nil
	}
	return c.refusal(c.rule.Op, from)
}
