// Package thread runs code that changes its thread for good.
package thread

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Go runs f on a thread that ends with it and never runs another goroutine.
// The runtime also makes no new thread from a locked one, so nothing inherits
// what f does, except the processes that f starts.
func Go(f func()) {
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			f()
			return
		}
		// The main thread cannot end, and stands for the whole process in /proc.
		// Hold it until f has another.
		moved := make(chan struct{})
		Go(func() {
			close(moved)
			f()
		})
		<-moved
		runtime.UnlockOSThread()
	}()
}

// Run is like [Go], and waits for f.
func Run(f func()) {
	done := make(chan struct{})
	Go(func() {
		defer close(done)
		f()
	})
	<-done
}
