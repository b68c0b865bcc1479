package keeper

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalPipe is where the handler, which is in assembly, writes each signal.
var signalPipe uintptr

// held is the state of this process's signals, which have one owner at a time.
var held struct {
	active   bool
	pipe     int // the end to read. It is never closed, as a handler may still be running
	previous [lastSignal + 1]sigaction
	ignored  signalSet // when the hold began
	launched bool      // whether a keeper was forked during the hold

	shared      chan os.Signal // nil unless shareInterrupts was called
	sharing     sync.WaitGroup // the goroutine that empties shared
	undelivered signalSet      // read from the pipe, but too late for the command
	delivered   signalSet      // had by the command, though the wrapper's copy may come late
}

// HoldSignals queues the signals that can be relayed, for [Run] to pass on. They
// no longer end this process, until [ReleaseSignals]. A second call does nothing.
func HoldSignals() error {
	if held.active {
		return nil
	}
	if err := catchSignals(); err != nil {
		return err
	}
	awaitRunningHandlers()
	return nil
}

// catchSignals begins the hold. A signal that came just before may still end the
// process a moment later, which does no harm if it has nothing to clean up.
//
// It does not use os/signal, which switches threads several times for each
// signal that it enables, and does not say who sent one.
func catchSignals() error {
	if held.active {
		return nil
	}
	if signalPipe == 0 {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
			return err
		}
		held.pipe, signalPipe = ends[0], uintptr(ends[1])
	}
	// Go's action for SIGSEGV has the flags and the return path that a handler needs here.
	var toPipe sigaction
	setAction(uintptr(unix.SIGSEGV), nil, &toPipe)
	toPipe.handler = handlerAddress()

	held.active, held.launched = true, false
	held.ignored, held.undelivered, held.delivered = 0, 0, 0
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		var action *sigaction // nil only reads the present one
		if relayed.has(sig) {
			action = &toPipe
		}
		setAction(uintptr(sig), action, &held.previous[sig])
		if held.previous[sig].handler == handlerIgnore {
			held.ignored |= setOf(sig)
		}
	}
	return nil
}

// shareInterrupts lets the program's own os/signal channels see SIGHUP, SIGINT
// and SIGTERM, which still reach the pipe, though without their sender.
func shareInterrupts() {
	if held.shared != nil {
		return
	}
	shared := make(chan os.Signal, 16)
	held.shared = shared
	for sig := range (interrupts &^ held.ignored).each {
		// In this order, or Go's handler would end the process for want of a channel.
		signal.Notify(shared, sig)
		setAction(uintptr(sig), &held.previous[sig], nil)
	}
	held.sharing.Go(func() {
		for sig := range shared {
			info := signalInfo{signal: int32(sig.(syscall.Signal))}
			_, _ = unix.Write(int(signalPipe), bytesOf(&info))
		}
	})
}

// takeHeld empties the pipe, and returns which signals were in it.
func takeHeld() (signals signalSet) {
	for {
		info, ok := receive[signalInfo](held.pipe)
		if !ok {
			return signals
		}
		signals |= setOf(syscall.Signal(info.signal))
	}
}

// restoreActions ends the hold on some signals.
func restoreActions(signals signalSet) {
	for sig := range signals.each {
		setAction(uintptr(sig), &held.previous[sig], nil)
	}
}

// ReleaseSignals gives the signals back to the program. A SIGHUP, SIGINT or
// SIGTERM that no command has had takes effect now, and may end the process.
func ReleaseSignals() {
	if !held.active {
		return
	}
	held.active = false
	restoreActions(relayed)
	// A handler on another thread may not have written to the pipe yet. Once the
	// command has come and gone, that instant is not worth a wait on every run.
	if !held.launched {
		awaitRunningHandlers()
	}
	if held.shared != nil {
		signal.Stop(held.shared)
		close(held.shared)
		held.sharing.Wait()
		held.shared = nil
	}
	late := (held.undelivered | takeHeld()) & interrupts &^ held.delivered
	if late == 0 {
		return // the first LockOSThread costs a new thread
	}
	// A signal to this very thread is handled before the syscall returns.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for sig := range late.each {
		_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), sig)
	}
}

// Exit ends this process as status says: with its code, or by its signal.
func Exit(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	// The command has left its own core file, if it was due one.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	raise(status.Signal())
	os.Exit(128 + int(status.Signal())) // PID 1 cannot die by its own signal
}
