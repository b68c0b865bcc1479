package keeper

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A signalSet has bit n-1 set for signal n, as the kernel's does.
type signalSet uint64

const (
	lastSignal = 64
	sigsetSize = lastSignal / 8
)

const (
	// terminalStops are the signals with which a terminal stops a job.
	terminalStops signalSet = 1<<(unix.SIGTSTP-1) | 1<<(unix.SIGTTIN-1) | 1<<(unix.SIGTTOU-1)
	// terminalKeys are the other signals that a terminal sends its foreground group.
	terminalKeys signalSet = 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1) | 1<<(unix.SIGWINCH-1)
	// interrupts are the signals that ask a program to end, and that end a Go program quietly.
	interrupts signalSet = 1<<(unix.SIGHUP-1) | 1<<(unix.SIGINT-1) | 1<<(unix.SIGTERM-1)

	uncatchable signalSet = 1<<(unix.SIGKILL-1) | 1<<(unix.SIGSTOP-1)
	faults      signalSet = 1<<(unix.SIGILL-1) | 1<<(unix.SIGTRAP-1) | 1<<(unix.SIGBUS-1) |
		1<<(unix.SIGFPE-1) | 1<<(unix.SIGSEGV-1) | 1<<(unix.SIGSYS-1)
	// reserved are the signals that Go, libc (32 and 33) and the keeper use themselves.
	reserved signalSet = 1<<(unix.SIGCHLD-1) | 1<<(unix.SIGURG-1) | 1<<(unix.SIGPROF-1) |
		1<<(32-1) | 1<<(33-1) | 1<<(sigServe-1) | 1<<(sigSync-1)

	// relayed are the signals that the wrapper passes on to the command.
	relayed = ^(uncatchable | faults | reserved)
)

func setOf(sig syscall.Signal) signalSet { return 1 << (sig - 1) }

func (set signalSet) has(sig syscall.Signal) bool { return set&setOf(sig) != 0 }

// each yields the signals of the set, lowest first.
func (set signalSet) each(yield func(syscall.Signal) bool) {
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if set.has(sig) && !yield(sig) {
			return
		}
	}
}

// signalInfo is the start of a siginfo_t. The handler in assembly knows its size.
type signalInfo struct {
	signal int32
	_      int32
	code   int32
	_      int32
	sender int32 // 0 for the kernel, or if it is not known
}

const sentByKernel = 0x80 // SI_KERNEL, as a code

// sigaction is the kernel's struct on amd64 and arm64. The zero value is SIG_DFL.
type sigaction struct {
	handler uintptr
	_       [3]uint64
}

const (
	handlerDefault = 0 // SIG_DFL
	handlerIgnore  = 1 // SIG_IGN
)

// raise gives this process the default effect of sig, whatever handler is
// installed. For a stop signal, it returns once the process is continued.
func raise(sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var oldAction sigaction
	var oldMask signalSet
	only := setOf(sig)
	// The signal is queued before the handler goes. If another copy then stops the
	// process first, the SIGCONT that follows erases this one, and it stops once.
	setMask(unix.SIG_BLOCK, &only, &oldMask)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), sig)
	setAction(uintptr(sig), &sigaction{}, &oldAction)
	setMask(unix.SIG_UNBLOCK, &only, nil)
	setMask(unix.SIG_SETMASK, &oldMask, nil)
	setAction(uintptr(sig), &oldAction, nil)
}

// setAction is sigaction(2). It is safe to call in a fork.
//
//go:nosplit
//go:norace
//go:nocheckptr
func setAction(sig uintptr, action, old *sigaction) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGACTION, sig, uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), sigsetSize, 0, 0)
}

// setMask is sigprocmask(2), for the calling thread. It is safe to call in a fork.
//
//go:nosplit
//go:norace
//go:nocheckptr
func setMask(how uintptr, set, old *signalSet) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), sigsetSize, 0, 0)
}
