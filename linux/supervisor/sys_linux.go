package supervisor

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/contain/contain/linux/internal/thread"
	"github.com/contain/contain/linux/tree"
	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans       = true
	anyChild            = syscall.WALL
	descriptorDirectory = "/proc/self/fd"
	getModes, setModes  = unix.TCGETS, unix.TCSETS
)

var systemSignals = []os.Signal{unix.SIGPWR}

func ownProgram() (string, error) {
	const self = "/proc/self/exe" // it works even if the file has been replaced
	if unix.Access(self, unix.F_OK) == nil {
		return self, nil
	}
	return exec.LookPath(os.Args[0])
}

func becomeSupervisor() {
	// The kernel offers a signal to the main thread first, so that one must never
	// stall on a file server for the guard.
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	name := []byte(processName + "\x00") // ps would call it "exe"
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
}

func onSpareThread(f func()) { thread.Go(f) }

// maskStop blocks or unblocks SIGTSTP on the calling thread, and for its children.
func maskStop(how int) (before unix.Sigset_t) {
	var only unix.Sigset_t
	only.Val[0] = 1 << (unix.SIGTSTP - 1)
	_ = unix.PthreadSigmask(how, &only, &before)
	return before
}

// spawnUnstoppable keeps Ctrl-Z from stopping the child before its exec. Until then
// this process cannot stop, so the shell would wait for both forever.
func spawnUnstoppable(program string, argv []string, attr *syscall.ProcAttr) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := maskStop(unix.SIG_BLOCK)
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck // the mask is valid
	return syscall.ForkExec(program, argv, attr)
}

// startCommand must be called on a locked thread that lasts.
func startCommand(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	maskStop(unix.SIG_UNBLOCK)
	// This thread is inside the boundary, where it must not lead to the others' memory.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	attr.Sys = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	return syscall.ForkExec(path, args, attr)
}

// killOrphanedCommand has nothing to do, since the command has a Pdeathsig.
func killOrphanedCommand(int) {}

func findMembers(int) (*tree.Tree, error) {
	self, err := tree.Identify(os.Getpid())
	if err != nil {
		return nil, err
	}
	return tree.Beneath(self), nil
}

func stopSignal(status syscall.WaitStatus) (sig syscall.Signal, isStop bool) {
	return status.StopSignal(), status.Stopped()
}

// sigaction is the kernel's struct, which package os/signal cannot read or reset.
// The zero value is the default action.
type sigaction struct {
	handler uintptr
	_       [7]uintptr
}

func swapAction(sig syscall.Signal, action *sigaction) (before sigaction) {
	const sigsetSize = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&before)), sigsetSize, 0, 0)
	return before
}

func isIgnored(sig syscall.Signal) bool {
	const ignore = 1 // SIG_IGN
	return swapAction(sig, nil).handler == ignore
}

// restoreDefault tells the runtime first, so that the signal can be caught again.
func restoreDefault(sig syscall.Signal) {
	signal.Ignore(sig)
	swapAction(sig, &sigaction{})
}

// stopBy gives this process the default effect of sig, whatever handler is installed.
// It returns once the process is continued.
func stopBy(sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// SIGTSTP is queued before its handler goes. If another copy then stops the process
	// first, the SIGCONT that follows erases this one, and it stops once.
	var action sigaction
	mask := maskStop(unix.SIG_BLOCK)
	if sig != unix.SIGTSTP {
		action = swapAction(sig, &sigaction{})
	}
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), sig)
	if sig == unix.SIGTSTP {
		action = swapAction(sig, &sigaction{})
	}
	maskStop(unix.SIG_UNBLOCK)
	swapAction(sig, &action)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &mask, nil)
}

func dieBy(sig syscall.Signal) {
	// The command has left its own core file, if it was due one.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	stopBy(sig)
}
