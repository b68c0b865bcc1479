package keeper

import (
	"bytes"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// PrepareExec makes sure that a SIGHUP, SIGINT or SIGTERM ends this process, or
// the program that it is about to exec. If Go's handler took one on another
// thread, the exec would end that thread, and the signal would be lost.
func PrepareExec() {
	for sig := range interrupts.each {
		var present sigaction
		setAction(uintptr(sig), nil, &present)
		if present.handler != handlerIgnore {
			setAction(uintptr(sig), &sigaction{handler: handlerDefault}, nil)
		}
	}
	awaitRunningHandlers()
}

// awaitRunningHandlers lets a handler finish, if another thread has begun one. Go's may
// be about to end the process, and the hold's to queue a signal. Call it after replacing them.
//
// Nothing in /proc marks a thread for which the kernel has chosen the old handler
// and not yet entered it. But such a thread does not sleep before it has finished.
func awaitRunningHandlers() {
	// Package os would set up its poller for these files, which doubles the cost.
	tasks, err := unix.Open("/proc/self/task", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return // without /proc, nothing can be known
	}
	defer unix.Close(tasks)
	self := strconv.Itoa(unix.Gettid())
	var entries [1024]byte
	for {
		size, _ := unix.ReadDirent(tasks, entries[:])
		if size <= 0 {
			return
		}
		_, _, threadIDs := unix.ParseDirent(entries[:size], -1, nil)
		for _, threadID := range threadIDs {
			// This thread has left any handler that it began, or it would not have got here.
			if threadID != self {
				awaitThread(tasks, threadID)
			}
		}
	}
}

// awaitThread waits until a thread sleeps, or has worked for far longer than a
// handler does. It gives up in the end, as a thread may be stuck on a file server.
func awaitThread(tasks int, threadID string) {
	const (
		looks       = 10_000
		interval    = 20 * time.Microsecond
		ticksOfWork = 2 // two, since the first may have been about to fall
	)
	pause := unix.NsecToTimespec(interval.Nanoseconds())
	var first threadState
	for look := range looks {
		now := readThread(tasks, threadID)
		if look == 0 {
			first = now
		}
		if !now.awake || now.userTicks >= first.userTicks+ticksOfWork {
			return
		}
		if threadID == strconv.Itoa(unix.Gettid()) {
			return // Go has moved this goroutine there
		}
		_ = unix.Nanosleep(&pause, nil) // time.Sleep would wake another thread
	}
}

// A threadState is what /proc says of a thread. It is zero for one that has ended.
type threadState struct {
	awake     bool // running, or waiting for a processor or a page of memory
	userTicks int  // its time in user mode, in hundredths of a second
}

func readThread(tasks int, threadID string) threadState {
	const stateField, userTimeField = 0, 11 // in proc_pid_stat(5), counted from the field after the name
	file, err := unix.Openat(tasks, threadID+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return threadState{}
	}
	defer unix.Close(file)
	var start [256]byte // enough for those fields
	size, _ := unix.Read(file, start[:])
	stat := start[:max(size, 0)]
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	var state threadState
	index := 0
	for field := range bytes.FieldsSeq(afterName) {
		switch index {
		case stateField:
			state.awake = field[0] == 'R' || field[0] == 'D'
		case userTimeField:
			state.userTicks, _ = strconv.Atoi(string(field))
			return state
		}
		index++
	}
	return threadState{}
}
