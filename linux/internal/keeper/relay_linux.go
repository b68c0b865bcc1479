package keeper

import (
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var relayed = []os.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGPIPE, unix.SIGALRM,
	unix.SIGTERM, unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGWINCH,
}

// sightingLife keeps a signal that only the keeper got from cancelling a later one.
const sightingLife = time.Second

// A relay passes on the signals that reached the wrapper but not the command.
type relay struct {
	incoming chan os.Signal
	command  int
	sighted  map[syscall.Signal]time.Time // when the keeper last got each signal

	mu      sync.Mutex
	waiting []syscall.Signal // for the keeper's answer to sigSync
}

func catchSignals() *relay {
	r := &relay{incoming: make(chan os.Signal, 64), sighted: map[syscall.Signal]time.Time{}}
	signal.Notify(r.incoming, relayed...)
	return r
}

func (r *relay) start(keeper, command int) {
	r.command = command
	go func() {
		for sig := range r.incoming {
			r.mu.Lock()
			r.waiting = append(r.waiting, sig.(syscall.Signal))
			r.mu.Unlock()
			// The kernel signals a group's newest members first, and hands out sigSync
			// last. So if the keeper got sig too, it says so before it answers.
			_ = unix.Kill(keeper, sigSync)
		}
	}()
}

// witness takes note of a signal that the keeper got.
func (r *relay) witness(sig syscall.Signal) {
	if sig != sigSync {
		r.sighted[sig] = time.Now()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 {
		return
	}
	sig, r.waiting = r.waiting[0], r.waiting[1:]
	toGroup := time.Since(r.sighted[sig]) < sightingLife
	if sig != unix.SIGCONT { // the keeper sends one of its own, to wake the wrapper
		delete(r.sighted, sig)
	}
	if group, _ := unix.Getpgid(r.command); !toGroup || group != unix.Getpgrp() {
		_ = unix.Kill(r.command, sig)
	}
}

// mirrorStop stops the wrapper as the command has stopped, so that a shell sees it.
func (r *relay) mirrorStop(sig syscall.Signal) {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(r.command) + "/stat"); err == nil {
		if state := string(stat[strings.LastIndexByte(string(stat), ')')+1:]); !strings.HasPrefix(state, " T") {
			return // already running again
		}
	}
	delete(r.sighted, unix.SIGCONT)
	stoppedAt := time.Now()
	raise(sig)
	for sig, at := range r.sighted {
		r.sighted[sig] = at.Add(time.Since(stoppedAt))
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
