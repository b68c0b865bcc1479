// Package guard makes the changes that Landlock cannot judge.
//
// A seccomp filter stops chmod and its kin and sends them here. The guard pins
// the target as a descriptor, checks that this file lies in a grant, and makes
// the change itself on that descriptor. The caller's own syscall never runs, so
// nothing that the caller alters after the check can redirect the change.
//
// Read answer first, then change, then [Scope.Holds].
//
// A guarded call is never continued, since the kernel would read its path again. If the
// guard dies, stopped calls fail. A call that waits on a stalled mount holds up only
// itself.
//
// Known weak points:
//
//   - A file that an outside process moves out of a grant, between the decision and the
//     change, is still changed.
//   - The file's path is read before the grant's. If an outside process moves the file's
//     directory away and the grant into its place between the two, the file is changed.
//   - The printed path is trusted for a file that has no name left and is on another mount
//     than the grant.
package guard

import (
	"errors"
	"sync"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/observe"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A Guard answers the trapped calls of one process tree. Set its fields before
// Serve, and do not copy it afterwards.
type Guard struct {
	Traps    seccomp.Traps // the groups of the filter that it serves
	Scope    Scope         // what may change
	DataOnly Scope         // devices and inherited output, which may only be written and touched

	// AdoptsOrphans says that this process is a supervisor, so its descendants are the run.
	AdoptsOrphans bool

	// These are for reports, and affect no answer.
	OnRefusal      func(core.Refusal) // called for one refusal at a time
	Handled        landlock.Rights    // what Landlock judges on this kernel
	ReadOnlyMounts bool               // the command runs under the namespace layer
	Sockets        observe.Sockets
	OpenSockets    Scope // what Sockets.Open points to, if anything

	server    seccomp.Server
	serving   sync.Mutex // held while a call may be using the descriptors
	reporting sync.Mutex

	// The inspector is made at the first call, since most commands make none.
	prepare   sync.Once
	inspector *caller.Inspector
}

// Serve answers calls until no process is left under the filter, or until Close.
// A call that stalls holds up no other. Close the listener after Serve returns.
func (g *Guard) Serve(listener seccomp.Listener) {
	g.serving.Lock()
	defer g.serving.Unlock()
	g.server.Serve(listener, g.answer)
}

// Close stops the guard, and never waits for a call. The descriptors are released
// as soon as no call uses them. Any earlier, a grant's number could come to stand
// for another file in the middle of a decision.
func (g *Guard) Close() {
	g.server.Stop()
	release := func() {
		defer g.serving.Unlock()
		if g.inspector != nil {
			g.inspector.Close()
			g.inspector = nil
		}
		g.Scope.Close()
		g.DataOnly.Close()
		g.OpenSockets.Close()
	}
	idle := g.serving.TryLock()
	if idle {
		release()
		return
	}
	go func() {
		g.serving.Lock()
		release()
	}()
}

// answer gives the verdict on one call.
//
// Of the rules on files, the guarded ones are consulted first and alone. So a call that one of them
// matches is never continued, whatever the rules for watching say about it.
func (g *Guard) answer(call *seccomp.Call) seccomp.Reply {
	if rule := call.Rule(g.Traps & seccomp.Processes); rule != nil {
		return g.judgeAdjustment(call, rule)
	}
	g.prepare.Do(func() { g.inspector = caller.NewInspector() })
	c := g.inspector.Open(call.TID, call.Args)
	defer c.Close()

	if rule := call.Rule(g.Traps & seccomp.Guarded); rule != nil {
		return g.perform(&request{Caller: c, call: call, rule: rule})
	}
	if rule := call.Rule(g.Traps & seccomp.Watched); rule != nil {
		g.watch(c, call, rule)
		// The kernel judges this call itself, so letting it run allows nothing.
		return seccomp.Continue()
	}
	return seccomp.Fail(unix.EACCES) // the filter and the table disagree
}

// A request is a guarded call that waits for its verdict.
type request struct {
	*caller.Caller
	call *seccomp.Call
	rule *seccomp.Rule
}

// A refusedError is the guard's own "no", which the caller sees as errno.
type refusedError struct {
	op    core.Op
	path  string
	errno syscall.Errno
}

func (e *refusedError) Error() string { return string(e.op) + " of " + e.path + " is refused" }

// refuse returns the error that refuses the call on a pinned file.
func (r *request) refuse(file int) error {
	return &refusedError{op: r.rule.Op, path: r.PathOf(file), errno: unix.EACCES}
}

// perform makes a call in the caller's place, if it is allowed. The reply is
// always a result or an error: the kernel never runs the caller's own call.
func (g *Guard) perform(r *request) seccomp.Reply {
	var result int
	err := r.WithCredentials(func() (err error) {
		switch r.rule.Syscall {
		case "ioctl":
			result, err = g.ioctl(r)
		case "open", "openat":
			result, err = g.openTruncating(r)
		default:
			result, err = g.change(r)
		}
		return err
	})

	var refused *refusedError
	var errno syscall.Errno
	switch {
	case err == nil:
		return seccomp.Return(result)
	case errors.As(err, &refused):
		g.report(r.Caller, r.call, core.Refusal{Op: refused.op, Path: refused.path})
		return seccomp.Fail(refused.errno)
	case errors.As(err, &errno):
		return seccomp.Fail(errno) // the kernel's own answer
	default: // what cannot be inspected is refused
		g.report(r.Caller, r.call, core.Refusal{Op: r.rule.Op})
		return seccomp.Fail(unix.EACCES)
	}
}

// confirm is the last step before the guard acts. All that it knows of the call
// was read through a thread id, and is the caller's only if the call still waits.
func (r *request) confirm() error {
	if !r.call.Waiting() {
		return caller.ErrUnreadable
	}
	return nil
}

// watch reports a call that the kernel is about to refuse. The observer is given
// no way to reply, and nothing comes back from here.
func (g *Guard) watch(c *caller.Caller, call *seccomp.Call, rule *seccomp.Rule) {
	if g.OnRefusal == nil {
		return
	}
	observer := observe.Observer{Writable: &g.Scope, DataOnly: &g.DataOnly, Handled: g.Handled, Sockets: &g.Sockets, ReadOnlyMounts: g.ReadOnlyMounts}
	if refusal := observer.Foresee(c, *rule); refusal != nil {
		g.report(c, call, *refusal)
	}
}

func (g *Guard) report(c *caller.Caller, call *seccomp.Call, refusal core.Refusal) {
	if g.OnRefusal == nil {
		return
	}
	refusal.PID, refusal.Process = c.Process()
	g.reporting.Lock()
	defer g.reporting.Unlock()
	// A caller that was killed meanwhile was refused nothing, and only seemed unreadable.
	if call.Waiting() {
		g.OnRefusal(refusal)
	}
}
