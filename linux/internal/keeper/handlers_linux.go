package keeper

import (
	"os"
	"strconv"
	"strings"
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

// awaitRunningHandlers lets a handler of Go's finish, if another thread has begun
// one, since it may be about to end the process. The wait is bounded, because a
// thread that C code made may look like that for good.
func awaitRunningHandlers() {
	const patience, interval = 250 * time.Millisecond, 50 * time.Microsecond
	deadline := time.Now().Add(patience)
	threads, _ := os.ReadDir("/proc/self/task") // without /proc, nothing can be known
	for _, thread := range threads {
		for mayBeInHandler(thread.Name()) && time.Now().Before(deadline) {
			time.Sleep(interval)
		}
	}
}

// mayBeInHandler reports whether a thread blocks SIGSEGV. One of Go's does so
// only in a handler, and for a moment when a thread starts.
func mayBeInHandler(threadID string) bool {
	const blockedField = 32 - 3 // in proc_pid_stat(5), counted from the field after the name
	data, _ := os.ReadFile("/proc/self/task/" + threadID + "/stat")
	stat := string(data)
	afterName := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(afterName) <= blockedField {
		return false // it has ended
	}
	blocked, _ := strconv.ParseUint(afterName[blockedField], 10, 64)
	return signalSet(blocked).has(unix.SIGSEGV)
}
