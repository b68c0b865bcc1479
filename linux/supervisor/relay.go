//go:build linux || darwin

package supervisor

import (
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
	"golang.org/x/sys/unix"
)

// A relay makes the front and the command behave as one process.
//
// The kernel does not say whether a signal was sent to one process or to its whole
// group. So the front tells of each that it gets, and the supervisor looks for a
// copy of its own. If there is one, the command has had the signal too.
type relay struct {
	link           *link
	inbox          chan message
	signals        chan os.Signal
	front, command int

	copies     []signalCopy // that the front has not yet told of
	catchingUp bool         // the front owes a caughtUp
	passedStop bool         // the command was sent a SIGTSTP, and no SIGCONT since

	isStopped  bool // the command
	unanswered int  // the stops of which the front has not said that it has resumed
}

type signalCopy struct {
	signal syscall.Signal
	asked  bool // the front has been asked to catch up since
	isWake bool // the supervisor itself sent it to the front
}

// noteCopies records signals that the supervisor has got. It asks the front for its
// own, so that one for the supervisor alone cannot pass for the copy of a later one.
func (r *relay) noteCopies(signals ...os.Signal) {
	for _, sig := range signals {
		r.copies = append(r.copies, signalCopy{signal: sig.(syscall.Signal)})
	}
	if r.catchingUp || len(r.copies) == 0 {
		return
	}
	for i := range r.copies {
		r.copies[i].asked = true
	}
	r.catchingUp = true
	r.link.send(catchUp)
}

func (r *relay) handle(m message) {
	switch m.kind {
	case signalled:
		r.passOn(syscall.Signal(m.number()))
	case caughtUp:
		r.copies = slices.DeleteFunc(r.copies, func(c signalCopy) bool { return c.asked })
		r.catchingUp = false
		r.noteCopies()
	case resumed:
		r.unanswered--
	}
}

// passOn sends the command a signal that the front has got, unless it has had it.
func (r *relay) passOn(sig syscall.Signal) {
	find := func() int { return slices.IndexFunc(r.copies, func(c signalCopy) bool { return c.signal == sig }) }
	if find() < 0 {
		r.noteCopies(arrived(r.signals)...)
	}
	target := r.command
	if i := find(); i >= 0 {
		isWake := r.copies[i].isWake
		r.copies = slices.Delete(r.copies, i, i+1)
		// The group may have been continued before the stop was passed on.
		undoesStop := sig == unix.SIGCONT && r.passedStop
		switch group, _ := unix.Getpgid(r.command); {
		case isWake:
			return
		case group == r.command:
			// It has made a group of its own. With no front, that would be the one that was signalled.
			target = -group
		case group == unix.Getpgrp() && !undoesStop:
			return
		}
	}
	if sig == unix.SIGTSTP || sig == unix.SIGCONT {
		r.passedStop = sig == unix.SIGTSTP
	}
	_ = unix.Kill(target, sig)
}

// commandChanged has the front stop when the command has.
func (r *relay) commandChanged(isStopped bool, by syscall.Signal) {
	r.isStopped = isStopped
	if isStopped && r.inbox != nil {
		r.unanswered++
		r.link.send(stopped, signalText(by))
	}
}

// wakeInterval is the time between two looks at a front that may be stopped in vain.
const wakeInterval = 5 * time.Millisecond

// timeToWake is nil unless the front may be stopped while the command is not.
// Whoever continued or ended the command may know nothing of the front.
func (r *relay) timeToWake() <-chan time.Time {
	if r.isStopped || r.unanswered == 0 {
		return nil
	}
	return time.After(wakeInterval)
}

func (r *relay) wakeFront() {
	if os.Getppid() == r.front && tree.MayBeStopped(r.front) {
		r.copies = append(r.copies, signalCopy{signal: unix.SIGCONT, isWake: true})
		_ = unix.Kill(r.front, unix.SIGCONT)
		r.noteCopies()
	}
}

// seeFrontOff returns once the front is sure to hear of the command's end.
func (r *relay) seeFrontOff() {
	for r.unanswered > 0 {
		select {
		case m, ok := <-r.inbox:
			if !ok {
				return
			}
			if m.kind == resumed {
				r.unanswered--
			}
		case <-r.timeToWake():
			r.wakeFront()
		}
	}
}
