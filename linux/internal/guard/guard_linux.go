// Package guard makes the changes that Landlock cannot judge.
//
// A seccomp filter stops chmod and its kin and sends them here. The guard pins
// the target as a descriptor, checks that it lies in a grant, and makes the
// change itself on that descriptor. The caller's own syscall never runs, so
// nothing that the caller changes after the check can redirect it.
package guard

import (
	"errors"
	"sync"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A Guard answers the trapped calls of one process tree, one at a time.
type Guard struct {
	Traps seccomp.Traps
	Scope Scope // what may change

	// For watching only.
	DataOnly  Scope           // devices and inherited output, which may be written but not changed
	Handled   landlock.Rights // what Landlock judges on this kernel
	OnRefusal func(core.Refusal)

	// ReadOnlyMounts says that the command runs under the namespace layer.
	ReadOnlyMounts bool

	answering sync.Mutex
	stopped   bool

	// Set at the first call, since most commands make none.
	self *identity
	proc *procDirs
}

// Serve answers calls until no process is left under the filter.
func (g *Guard) Serve(listener seccomp.Listener) {
	fds := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds, -1); err != nil {
			continue // interrupted
		}
		if fds[0].Revents&unix.POLLIN != 0 {
			if !g.answerUnlessStopped(listener) {
				return
			}
		} else if fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
	}
}

func (g *Guard) answerUnlessStopped(listener seccomp.Listener) bool {
	g.answering.Lock()
	defer g.answering.Unlock()
	if !g.stopped {
		g.Answer(listener)
	}
	return !g.stopped
}

// Stop makes the guard take no more calls, and waits for those that it has taken.
func (g *Guard) Stop() {
	g.answering.Lock()
	defer g.answering.Unlock()
	g.stopped = true
}

// Answer answers one call. The listener must have polled readable.
func (g *Guard) Answer(listener seccomp.Listener) {
	if g.self == nil {
		listener.WakeOnSameCPU()
		g.self, g.proc = ownIdentity(), newProcDirs()
	}
	c := &caller{listener: listener, procDirs: g.proc}
	if listener.Receive(&c.Notification) != nil {
		return // the caller was interrupted or killed
	}
	defer c.release()
	c.turnTo(c.TID)

	act := g.actionFor(c)
	if act == nil {
		// Landlock judges this call, so letting it run allows nothing.
		if g.OnRefusal != nil {
			_ = g.self.as(c, func() error { g.watch(c); return nil })
			g.report(c)
		}
		listener.Continue(&c.Notification)
		return
	}
	var result int
	err := g.self.as(c, func() (err error) {
		result, err = act(c)
		return err
	})
	var errno syscall.Errno
	if err != nil && !errors.As(err, &errno) {
		errno = unix.EACCES
	}
	g.report(c)
	listener.Return(&c.Notification, result, errno)
}

// Errors that reach the caller as EACCES.
var (
	errOutside = errors.New("the target lies outside the grants")
	errOpaque  = errors.New("the call cannot be inspected")
)

// actionFor returns how the guard performs the call, or nil if it only watches.
// It looks at registers alone, which the caller cannot change meanwhile.
func (g *Guard) actionFor(c *caller) func(*caller) (int, error) {
	name := c.Syscall()
	if g.Traps&seccomp.Truncate != 0 {
		if open, ok := c.decodeOpen(); ok && open.truncatesWithoutWriting() {
			return g.openTruncating
		}
	}
	_, watched := watchers[name]
	switch {
	case name == "ioctl":
		return g.ioctl
	case name == "truncate" && g.Traps&seccomp.Truncate != 0, !watched:
		return g.change
	}
	return nil
}

// admit decides whether the guard may act on a pinned file, given the outcome
// of pinning it, and notes a refusal.
func (g *Guard) admit(c *caller, op core.Op, target location, err error) error {
	switch {
	case errors.Is(err, errOpaque):
		c.refuse(op, "")
	case err != nil:
	case !g.Scope.holds(c, target):
		c.refuse(op, c.pathOf(target.file))
		return errOutside
	case !c.listener.Pending(&c.Notification):
		return errOpaque
	}
	return err
}

func (g *Guard) report(c *caller) {
	if c.refusal == nil || g.OnRefusal == nil {
		return
	}
	c.refusal.PID, c.refusal.Process = c.process()
	g.OnRefusal(*c.refusal)
}

// Close releases the guard's descriptors.
func (g *Guard) Close() {
	g.Stop()
	if g.proc != nil {
		g.proc.close()
	}
	g.Scope.Close()
	g.DataOnly.Close()
}
