// Package linux enforces a [core.Policy] with Landlock and a seccomp guard.
//
// There are two ways to launch, with the same boundary:
//
//   - From a thread of this process. [Start] starts an [exec.Cmd] that way. It is
//     the cheapest, and needs nothing in main. [StartTree] can also end all that it spawns.
//   - Under a supervisor, while another process stands in for the command. That is
//     this one with [Supervise], and the helper with the command line that
//     [Backend.Wrap] returns. The boundary then lives on without this process.
//
// Landlock refuses creating, writing, removing, renaming and linking. It cannot
// refuse chmod, chown, utimes or xattr changes, so a seccomp filter sends those
// to the guard, which makes them only inside the policy. Accepting
// [core.GapMetadata] turns the guard off.
//
// A policy can turn namespaces on; see [core.Restrictions]. Read-only mounts then
// take the guard's place, and give a private /tmp and protected paths.
//
// On other operating systems the package builds, and refuses.
//
// # Calls that differ
//
// In every run:
//
//   - Landlock nests at most 16 boundaries, and the next run is refused.
//   - A new hard link to an outside file fails, since the file could be changed through it.
//   - Of the descriptors that are passed in, only stdout and stderr can be opened again by
//     name for writing.
//   - The times of a granted device, or of the file behind stdout, can be set only to the
//     present.
//
// Under the guard, calls that could change a file unseen fail everywhere:
//
//   - io_uring, x32 calls, calls that are newer than the filter's table, and below ABI 3
//     openat2, whose flags no filter can read: ENOSYS.
//   - Installing a seccomp listener: EBUSY.
//   - mount_setattr, open_tree_attr and fspick: EPERM.
//
// What the guard cannot inspect, or cannot do for the caller, fails with EACCES, inside
// too:
//
//   - Metadata calls of 32-bit programs, and of a non-dumpable process unless the guard has
//     CAP_SYS_PTRACE.
//   - Metadata calls on another process's pipe, socket or memfd through /proc, on a file
//     that is reached through an outside bind mount of the root, and on a file deeper than
//     PATH_MAX that cannot be opened again.
//   - Ioctls on btrfs subvolumes or a whole file system, and those of F2FS that defragment,
//     release or reserve compressed blocks, or replace a file atomically.
//   - Below ABI 3, O_RDONLY|O_TRUNC on a FIFO or a device.
//
// A guarded call fails with EINTR if a signal whose handler lacks SA_RESTART, as Ruby's for
// SIGCHLD does, arrives before the guard has received the call. The kernel offers no way to
// close that window. While refusals are watched, this applies to every write.
//
// With namespaces:
//
//   - A rename or hard link from one grant to another fails with EXDEV.
//   - Unless the user is root, chgrp to another group and an ACL that names someone else
//     fail with EINVAL.
//   - Root's setns, fsopen and open_by_handle_at fail with EPERM, since each could reach a
//     writable mount. Root's /dev/null is the run's own, and cannot be touched in a
//     container that may not make devices.
//   - Output to an outside file goes through a pipe. If the file takes no more, the run
//     says so and exits with 125.
//
// Where signals are isolated, the guard also refuses changes to an outside process's
// limits, priority and processors, and any that names a whole group or user. It does not
// see those of 32-bit programs. A process tree can have only one guard, so if a run inside
// needs it, such changes to any other process or thread fail with ENOSYS from then on.
package linux

import (
	"errors"
	"time"

	"github.com/contain/contain/core"
)

// Backend implements [core.Backend]. Its zero value is ready to use.
type Backend struct {
	// Helper is the contain-helper binary that wrapped commands run through.
	// If it is empty they run through this program, whose main must then begin
	// with [MaybeRunHelper].
	Helper string
}

var _ core.Backend = Backend{}

// Options adjust [Start] and [Supervise].
type Options struct {
	// OnRefusal, if set, is told of each refused change, one at a time. The
	// refused call waits for it to return. Watching slows down every change
	// that the command makes, and needs the process tree's one seccomp listener.
	OnRefusal func(core.Refusal)

	// OnStart, if set, is told what this run really got, once the command has
	// started. Grants is left empty. It should return soon.
	OnStart func(core.Support)

	// Helper is as in [Backend], and is used only if the policy turns namespaces
	// on. With neither a helper nor [MaybeRunHelper], there are no namespaces.
	Helper string

	// The rest is for [Supervise]. Start refuses it, and has [Tree.End] instead.

	// Timeout, if positive, is how long the command may run. Then every process
	// of the run is ended, and the error matches [context.DeadlineExceeded].
	Timeout time.Duration

	// OnSurvivors, if set, has whatever the command leaves running ended when the
	// command exits. If there was anything, it is told what.
	OnSurvivors func(ended []Process)

	// Spare names programs that do not count as survivors. They stay contained.
	Spare []string

	// Grace is the time from SIGTERM to SIGKILL for both, as in [Tree.End].
	Grace time.Duration
}

// ErrNotEnded means that some processes of a run could not be found or ended.
// [Supervise] still returns the command's status with it.
var ErrNotEnded = errors.New("some of the command's processes may still be running")

// A Process is one that was ended.
type Process struct {
	PID  int
	Name string // as ps shows it. The process chose it, so quote it for a terminal
}
