package keeper

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A forkState is all the memory that the code in fork_linux.go uses. The wrapper
// fills it in while Go still works. The keeper gets a copy, and shares that copy
// with the command until the command's exec.
//
// It lives on the heap, so pointers into it stay valid, and it holds the forks'
// variables too, because they have only a few hundred bytes of stack.
type forkState struct {
	// What to run.
	restriction *confine.Restriction
	program     *byte
	args, env   **byte
	serverArgs  **byte

	// What the command inherits in place of the Go runtime's settings.
	ignored   signalSet
	mask      signalSet
	fileLimit unix.Rlimit

	// missed holds the signals that came before there was a command to get them.
	missed signalSet

	wrapperPID   uintptr
	reportPipe   uintptr
	commandLine  []byte // the memory behind /proc/self/cmdline
	allSignals   signalSet
	wakeInterval unix.Timespec

	// Strings for the kernel, each ending in NUL.
	name, rootDir, ownProgram, ownStatus *byte

	// keeperFD is a pidfd, which the kernel stores in the wrapper's copy.
	keeperFD int32

	// The command's variables, before its exec.
	listener seccomp.Listener
	failure  confine.Failure
	action   sigaction
	pending  signalSet

	// The keeper's variables.
	statusFD       uintptr // its /proc/self/status
	commandPID     uintptr
	commandStopped bool
	commandEnded   bool
	hasChildren    bool
	wakingWrapper  bool

	// Buffers for syscalls.
	waitStatus  int32
	unreadBytes int32
	report      report
	signal      struct {
		signalInfo
		_ [128]byte // room for the rest of a siginfo_t
	}
	statusText [4096]byte
}

// newForkState fails only if a string of the job holds a NUL.
func newForkState(job Job) (*forkState, error) {
	s := &forkState{
		restriction:  job.Restriction,
		listener:     confine.NoListener, // in case the command is killed before it has one
		fileLimit:    originalFileLimit(),
		wrapperPID:   uintptr(os.Getpid()),
		commandLine:  ownCommandLine(),
		allSignals:   ^signalSet(0),
		wakeInterval: unix.NsecToTimespec(int64(5 * time.Millisecond)),
		name:         unsafe.StringData(keeperName),
		rootDir:      unsafe.StringData("/\x00"),
		ownProgram:   unsafe.StringData(ownProgram + "\x00"),
		ownStatus:    unsafe.StringData("/proc/self/status\x00"),
	}
	var err error
	if s.program, err = syscall.BytePtrFromString(job.Path); err != nil {
		return nil, err
	}
	if s.args, err = cStrings(job.Args); err != nil {
		return nil, err
	}
	if s.env, err = cStrings(job.Env); err != nil {
		return nil, err
	}
	s.serverArgs, err = cStrings(job.ServerArgs)
	return s, err
}

func cStrings(list []string) (**byte, error) {
	pointers, err := syscall.SlicePtrFromStrings(list)
	return unsafe.SliceData(pointers), err
}

const (
	keeperName = "keeper\x00"
	ownProgram = "/proc/self/exe" // works even if the file has been replaced
)

// ownCommandLine returns the memory behind /proc/self/cmdline. The strings of
// os.Args lie there end to end, unless the program has changed them; then it
// returns nil.
func ownCommandLine() []byte {
	if len(os.Args) < 2 || os.Args[0] == "" {
		return nil
	}
	first := unsafe.StringData(os.Args[0])
	size := uintptr(0)
	for _, arg := range os.Args {
		inPlace := uintptr(unsafe.Pointer(unsafe.StringData(arg))) == uintptr(unsafe.Pointer(first))+size
		if arg != "" && !inPlace {
			return nil
		}
		size += uintptr(len(arg)) + 1
	}
	return unsafe.Slice(first, size-1)
}

// originalFileLimit returns RLIMIT_NOFILE as it was before the Go runtime raised
// it. Only package syscall knows that value, and it sets it on any attempt to
// exec. So this makes an attempt that must fail, and then raises the limit again,
// because the guard needs its descriptors.
func originalFileLimit() (original unix.Rlimit) {
	var raised unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &raised)
	_ = syscall.Exec("", nil, nil)
	_ = unix.Prlimit(0, unix.RLIMIT_NOFILE, &raised, &original)
	return original
}
