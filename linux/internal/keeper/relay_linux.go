package keeper

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// sightingLife keeps a signal that only the keeper got from cancelling a later one.
const sightingLife = time.Second

// stops are the signals that a terminal stops a job with.
const stops signalSet = 1<<(unix.SIGTSTP-1) | 1<<(unix.SIGTTIN-1) | 1<<(unix.SIGTTOU-1)

// A relay passes on the signals that reached the wrapper but not the command.
type relay struct {
	keeper, command int
	signals         int                      // the pipe from the handler
	waiting         []question               // for the keeper's answers to sigSync
	sighted         [lastSignal + 1]sighting // the keeper's latest of each signal
	stopDeferred    syscall.Signal           // a stop that a waiting SIGCONT may yet undo
}

// A question asks whether a signal went to the whole group.
type question struct {
	signal syscall.Signal
	sender int32 // 0 for the kernel, or if it is not known
	moot   bool
	typed  bool // by a terminal, so it did, even if the keeper got two as one
}

// A sighting is a signal that the keeper got.
type sighting struct {
	at     time.Time
	sender int32
}

// matches reports whether s and q can be copies of one signal to the group.
func (s sighting) matches(q question) bool {
	return time.Since(s.at) < sightingLife && (q.sender == 0 || q.sender == s.sender)
}

// collect asks the keeper about each signal that the wrapper has got.
func (r *relay) collect() {
	keys := stops | setOf(unix.SIGINT, unix.SIGQUIT, unix.SIGWINCH)
	for c, ok := receive[caught](r.signals); ok; c, ok = receive[caught](r.signals) {
		if sender := int(c.sender); sender == r.keeper || sender == os.Getpid() {
			continue // a wake-up call, or the wrapper's own SIGPIPE
		}
		// SIGCONT and the stop signals erase each other, in the keeper too.
		sig := syscall.Signal(c.signal)
		if sig == unix.SIGCONT {
			r.drop(stops)
		} else if stops&setOf(sig) != 0 {
			r.drop(setOf(unix.SIGCONT))
		}
		r.waiting = append(r.waiting, question{signal: sig, sender: c.sender, typed: c.code == fromKernel && setOf(sig)&keys != 0})
		// The kernel signals a group's newest members first, and hands out sigSync
		// last. So if the keeper got the signal too, it says so before it answers.
		_ = unix.Kill(r.keeper, sigSync)
	}
}

func (r *relay) drop(signals signalSet) {
	for i, q := range r.waiting {
		r.waiting[i].moot = q.moot || signals&setOf(q.signal) != 0
	}
}

// witness takes note of a signal that the keeper got.
func (r *relay) witness(sig syscall.Signal, sender int32) {
	if sig != sigSync {
		r.sighted[sig] = sighting{time.Now(), sender}
		return
	}
	if r.collect(); len(r.waiting) == 0 {
		return
	}
	q := r.waiting[0]
	r.waiting = r.waiting[1:]
	group, _ := unix.Getpgid(r.command)
	switch toGroup := q.typed || r.sighted[q.signal].matches(q); {
	case toGroup && group == unix.Getpgrp():
		// The keeper may have got several as one, and a spare SIGCONT would undo a later stop.
		r.drop(setOf(q.signal) & setOf(unix.SIGCONT))
	case q.moot:
	case toGroup && group == r.command:
		_ = unix.Kill(-group, q.signal) // bare, it would have led the wrapper's group
	default:
		_ = unix.Kill(r.command, q.signal)
	}
	r.sighted[q.signal] = sighting{}
	if stop := r.stopDeferred; stop != 0 {
		r.stopDeferred = 0
		r.mirrorStop(stop)
	}
}

// mirrorStop stops the wrapper as the command has stopped, so that a shell sees it.
func (r *relay) mirrorStop(sig syscall.Signal) {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(r.command) + "/stat"); err == nil {
		if state := string(stat[strings.LastIndexByte(string(stat), ')')+1:]); !strings.HasPrefix(state, " T") {
			return // already running again
		}
	}
	if r.collect(); slices.ContainsFunc(r.waiting, func(q question) bool { return q.signal == unix.SIGCONT && !q.moot }) {
		r.stopDeferred = sig
		return
	}
	stoppedAt := time.Now()
	raise(sig)
	for sig, s := range r.sighted {
		r.sighted[sig].at = s.at.Add(time.Since(stoppedAt))
	}
}

// Exit ends this process as status says: with its code, or by its signal.
func Exit(status syscall.WaitStatus) {
	if status.Signaled() {
		// The command has left its own core file, if it was due one.
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
		raise(status.Signal())
		os.Exit(128 + int(status.Signal())) // PID 1 cannot die by its own signal
	}
	os.Exit(status.ExitStatus())
}
