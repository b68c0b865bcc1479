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

// A plan holds all that the forks need, prepared while Go still works.
type plan struct {
	restriction        *confine.Restriction
	path, self, root   *byte
	name               *byte
	args, env, server  **byte
	ownArgs            []byte
	ignored, mask, all signalSet
	wrapper, reports   uintptr
	fileLimit          unix.Rlimit
	wakeInterval       unix.Timespec

	// What fork leaves for the wrapper.
	keeper uintptr
	pidfd  int32
	errno  syscall.Errno

	// The forks' variables, kept off the small stack that nosplit allows.
	command           uintptr
	listener          seccomp.Listener
	failure           confine.Failure
	ended, serving    bool
	stopped, waking   bool
	status, survivors int32
	unread            int32
	signal            struct {
		caught
		_ [128]byte // the rest of a siginfo_t
	}
	report report
	action sigaction
}

func newPlan(job Job) (p *plan, err error) {
	constant := func(s string) *byte { return unsafe.StringData(s) }
	p = &plan{
		restriction: job.Restriction, wrapper: uintptr(os.Getpid()), ownArgs: ownArgs(), all: ^signalSet(0),
		self: constant("/proc/self/exe\x00"), root: constant("/\x00"), name: constant(keeperName),
		fileLimit: originalFileLimit(), wakeInterval: unix.NsecToTimespec(int64(5 * time.Millisecond)),
	}
	if p.path, err = syscall.BytePtrFromString(job.Path); err != nil {
		return nil, err
	}
	if p.args, err = cStrings(job.Args); err != nil {
		return nil, err
	}
	if p.env, err = cStrings(job.Env); err != nil {
		return nil, err
	}
	p.server, err = cStrings(job.ServerArgs)
	return p, err
}

func cStrings(list []string) (**byte, error) {
	pointers, err := syscall.SlicePtrFromStrings(list)
	return unsafe.SliceData(pointers), err
}

const keeperName = "keeper\x00"

// ownArgs returns the memory behind /proc/self/cmdline, if os.Args still points there.
func ownArgs() []byte {
	if len(os.Args) < 2 || os.Args[0] == "" {
		return nil
	}
	first, size := unsafe.StringData(os.Args[0]), uintptr(0)
	for _, arg := range os.Args {
		if arg != "" && uintptr(unsafe.Pointer(unsafe.StringData(arg))) != uintptr(unsafe.Pointer(first))+size {
			return nil
		}
		size += uintptr(len(arg)) + 1
	}
	return unsafe.Slice(first, size-1)
}

// originalFileLimit returns RLIMIT_NOFILE as it was before the Go runtime raised
// it. Only package syscall knows that value, and sets it on any attempt to exec.
func originalFileLimit() (limit unix.Rlimit) {
	var raised unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &raised)
	_ = syscall.Exec("", nil, nil)
	_ = unix.Prlimit(0, unix.RLIMIT_NOFILE, &raised, &limit) // the guard needs its descriptors
	return limit
}
