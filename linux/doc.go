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
