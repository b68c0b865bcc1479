package keeper

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// caught is the start of a siginfo_t.
type caught struct {
	signal, _, code, _, sender int32
}

const fromKernel = 0x80 // SI_KERNEL

var signalPipe uintptr //nolint:unused // the handler, in assembly, writes to it

// A signalSet has bit n-1 set for signal n, as the kernel's does.
type signalSet uint64

func setOf(signals ...syscall.Signal) (set signalSet) {
	for _, sig := range signals {
		set |= 1 << (sig - 1)
	}
	return set
}

// catchSignals sends the signals that can be relayed to a pipe, and returns its
// other end and the signals that were ignored until now.
//
// It does not use os/signal, which switches threads several times for each
// signal that it enables and does not say who sent one. The exceptions are the
// shared signals, so that the program's own channels see those too.
func catchSignals(shared []os.Signal) (pipe int, ignored signalSet, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return -1, 0, err
	}
	signalPipe = uintptr(ends[1])
	var ours, old sigaction
	setAction(uintptr(unix.SIGSEGV), nil, &ours) // for Go's flags and return path
	ours.handler = handlerAddress()

	// Faults, and the signals that the runtime, libc and the keeper need.
	kept := setOf(unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS,
		unix.SIGKILL, unix.SIGSTOP, unix.SIGCHLD, unix.SIGURG, unix.SIGPROF, 32, 33, sigServe, sigSync)
	for _, sig := range shared {
		kept |= setOf(sig.(syscall.Signal))
	}
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		action := &ours
		if kept&setOf(sig) != 0 {
			action = nil
		}
		if setAction(uintptr(sig), action, &old); old.handler == sigIgnore {
			ignored |= setOf(sig)
		}
	}
	if len(shared) > 0 {
		incoming := make(chan os.Signal, 16)
		signal.Notify(incoming, shared...)
		go func() {
			for sig := range incoming {
				_, _ = unix.Write(ends[1], bytesOf(&caught{signal: int32(sig.(syscall.Signal))}))
			}
		}()
	}
	return ends[0], ignored, nil
}

// obeyTerminal lets a terminal stop this process again, now that it stands for
// no command. Other signals stay caught, so that its clean-up can finish.
func obeyTerminal() {
	for _, sig := range [...]syscall.Signal{unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		setAction(uintptr(sig), &sigaction{}, nil)
	}
}

// raise gives this process the default effect of sig, whatever is installed.
// For a stop signal, it returns once the process is continued.
func raise(sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var old sigaction
	only, mask := setOf(sig), signalSet(0)
	// Queued first, so that if another copy stops the process, SIGCONT erases this one.
	setMask(unix.SIG_BLOCK, &only, &mask)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), sig)
	setAction(uintptr(sig), &sigaction{}, &old)
	setMask(unix.SIG_UNBLOCK, &only, nil)
	setMask(unix.SIG_SETMASK, &mask, nil)
	setAction(uintptr(sig), &old, nil)
}

// sigaction is the kernel's struct on amd64 and arm64. The zero value is SIG_DFL.
type sigaction struct {
	handler uintptr
	_       [3]uint64
}

const (
	sigIgnore  = 1
	lastSignal = 64
	sigsetSize = lastSignal / 8
)

//go:nosplit
//go:norace
//go:nocheckptr
func setAction(sig uintptr, action, old *sigaction) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGACTION, sig, uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), sigsetSize, 0, 0)
}

//go:nosplit
//go:norace
//go:nocheckptr
func setMask(how uintptr, set, old *signalSet) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), sigsetSize, 0, 0)
}

func bytesOf[T any](message *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(message)), unsafe.Sizeof(*message))
}

// receive reads one message from a pipe.
func receive[T any](pipe int) (message T, ok bool) {
	n, _ := unix.Read(pipe, bytesOf(&message))
	return message, n == len(bytesOf(&message))
}
