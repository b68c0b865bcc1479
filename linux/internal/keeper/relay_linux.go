package keeper

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A relay passes on the signals that reached the wrapper but not the command.
//
// The kernel does not say whether a signal was sent to one process or to its
// whole group. The keeper is in the group, so the relay asks it, with sigSync,
// about each signal that the wrapper gets. The kernel signals a group's newest
// members first, so the keeper has its copy before the wrapper can ask, and
// reports that copy before it answers.
type relay struct {
	keeperPID, commandPID int
	commandFD             int // a pidfd
	wakerPID              int // the latest waker, whose SIGCONT is not for the command

	pending    []pendingSignal // oldest first; each waits for one answer
	keeperGot  [lastSignal + 1]keeperCopy
	keeperEver signalSet // every signal that the keeper has reported
}

// A pendingSignal reached the wrapper, and may have to be relayed.
type pendingSignal struct {
	signal    syscall.Signal
	sender    int32 // 0 for the kernel, or if it is not known
	typed     bool  // a terminal sent it
	cancelled bool  // a later signal has undone it
}

// A keeperCopy is the latest signal of one number that the keeper got.
type keeperCopy struct {
	at     time.Time
	sender int32
}

// copyLifetime keeps a signal that only the keeper got from passing for the
// copy of a much later one.
const copyLifetime = time.Second

// collect takes in the signals that the wrapper has got, and asks about each.
func (r *relay) collect() {
	for {
		info, ok := receive[signalInfo](held.pipe)
		if !ok {
			return
		}
		sig, sender := syscall.Signal(info.signal), int(info.sender)
		isWakeUp := sender == r.keeperPID || r.wakerPID != 0 && sender == r.wakerPID
		isOwnSIGPIPE := sender == os.Getpid() && sig == unix.SIGPIPE
		if isWakeUp || isOwnSIGPIPE {
			continue
		}
		// In the kernel, SIGCONT and the stop signals erase each other while pending.
		if sig == unix.SIGCONT {
			r.cancel(terminalStops)
		}
		if terminalStops.has(sig) {
			r.cancel(setOf(unix.SIGCONT))
		}
		typed := info.code == sentByKernel && terminalKeys.has(sig)
		r.pending = append(r.pending, pendingSignal{signal: sig, sender: info.sender, typed: typed})
		r.ask()
	}
}

// ask makes the keeper report what it has got. It does nothing once the keeper
// has been reaped, when its pid may be another process's.
func (r *relay) ask() {
	if r.keeperPID > 0 {
		_ = unix.Kill(r.keeperPID, sigSync)
	}
}

func (r *relay) cancel(signals signalSet) {
	for i, p := range r.pending {
		if signals.has(p.signal) {
			r.pending[i].cancelled = true
		}
	}
}

// keeperSignalled takes note of a signal that the keeper got. If it is an
// answer, the oldest pending signal is decided.
func (r *relay) keeperSignalled(sig syscall.Signal, sender int32) {
	if sig != sigSync {
		r.keeperGot[sig] = keeperCopy{at: time.Now(), sender: sender}
		r.keeperEver |= setOf(sig)
		return
	}
	r.collect() // a later signal may cancel this one
	if len(r.pending) == 0 {
		return
	}
	oldest := r.pending[0]
	r.pending = r.pending[1:]
	r.deliver(oldest)
	r.keeperGot[oldest.signal] = keeperCopy{} // one copy accounts for one signal
}

// wentToGroup reports whether p was sent to the whole group while the keeper was in it.
func (r *relay) wentToGroup(p pendingSignal) bool {
	// A terminal always signals the group, but the keeper may have got two as one.
	if p.typed && r.keeperEver.has(p.signal) {
		return true
	}
	got := r.keeperGot[p.signal]
	sameSender := p.sender == 0 || p.sender == got.sender
	return sameSender && time.Since(got.at) < copyLifetime
}

// deliver sends p to the command, unless the command has had it.
func (r *relay) deliver(p pendingSignal) {
	toGroup := r.wentToGroup(p)
	commandGroup, _ := unix.Getpgid(r.commandPID)
	if toGroup && commandGroup == unix.Getpgrp() {
		// The keeper may have got several as one, and a spare SIGCONT would undo a later stop.
		if p.signal == unix.SIGCONT {
			r.cancel(setOf(unix.SIGCONT))
		}
		return
	}
	if p.cancelled {
		return
	}
	if toGroup && commandGroup == r.commandPID {
		// The command has made a group of its own. Without the wrapper, that would be
		// the very group that was signalled.
		_ = unix.Kill(-commandGroup, p.signal)
		return
	}
	r.signalCommand(p.signal)
}

// signalCommand uses the pidfd, because the keeper may have reaped the command.
func (r *relay) signalCommand(sig syscall.Signal) { _ = unix.PidfdSendSignal(r.commandFD, sig, nil, 0) }

// continuePending reports whether a SIGCONT may yet be relayed.
func (r *relay) continuePending() bool {
	r.collect()
	return slices.ContainsFunc(r.pending, func(p pendingSignal) bool {
		return p.signal == unix.SIGCONT && !p.cancelled
	})
}

// excuse keeps the keeper's copies from ageing while the wrapper was stopped.
func (r *relay) excuse(stoppedFor time.Duration) {
	for sig, got := range r.keeperGot {
		r.keeperGot[sig].at = got.at.Add(stoppedFor)
	}
}

// undelivered returns the signals that the command ended too soon to get.
func (r *relay) undelivered() (signals signalSet) {
	r.collect()
	for _, p := range r.pending {
		if !r.wentToGroup(p) {
			signals |= setOf(p.signal)
		}
	}
	r.pending = nil
	return signals
}

// awaitingCopy returns the signals that the keeper has just got, and that the
// wrapper has not yet matched with a copy of its own. A command can handle a
// signal to the group, and exit, before the wrapper's handler has run.
func (r *relay) awaitingCopy() (signals signalSet) {
	for sig := range relayed.each {
		if time.Since(r.keeperGot[sig].at) < copyLifetime {
			signals |= setOf(sig)
		}
	}
	return signals
}
