package supervisor

import (
	"bytes"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// awaitHandlers returns once every signal that was sent before has been handled.
//
// Nothing in /proc marks a thread that the kernel has chosen for a signal. But such
// a thread does not sleep before its handler has finished.
func awaitHandlers() {
	// The kernel signals a group's members one by one, under a lock that this call
	// takes too. The group exists, so nothing changes.
	if group := unix.Getpgrp(); group > 0 {
		_ = unix.Setpgid(0, group)
	}
	// Package os would set up its poller for these files, which doubles the cost.
	tasks, err := unix.Open("/proc/self/task", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		time.Sleep(30 * time.Millisecond) // without /proc, nothing can be known
		return
	}
	defer unix.Close(tasks)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	self := strconv.Itoa(unix.Gettid())
	var entries [1024]byte
	for {
		size, _ := unix.ReadDirent(tasks, entries[:])
		if size <= 0 {
			return
		}
		_, _, threadIDs := unix.ParseDirent(entries[:size], -1, nil)
		for _, threadID := range threadIDs {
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
	awake, first := readThread(tasks, threadID)
	for look, ticks := 0, first; awake && ticks < first+ticksOfWork && look < looks; look++ {
		_ = unix.Nanosleep(&pause, nil) // time.Sleep would wake another thread
		awake, ticks = readThread(tasks, threadID)
	}
}

// readThread says whether a thread runs, or waits for a processor or a page of memory,
// and how many hundredths of a second it has worked.
func readThread(tasks int, threadID string) (awake bool, ticks int) {
	const stateField, userTimeField = 0, 11 // in proc_pid_stat(5), counted from the field after the name
	file, err := unix.Openat(tasks, threadID+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, 0
	}
	defer unix.Close(file)
	var start [256]byte // enough for those fields
	size, _ := unix.Read(file, start[:])
	stat := start[:max(size, 0)]
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= userTimeField {
		return false, 0
	}
	ticks, _ = strconv.Atoi(string(fields[userTimeField]))
	return fields[stateField][0] == 'R' || fields[stateField][0] == 'D', ticks
}
