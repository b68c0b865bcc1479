package supervisor

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"github.com/contain/contain/linux/tree"
	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans       = false
	anyChild            = 0
	descriptorDirectory = "/dev/fd"
	getModes, setModes  = unix.TIOCGETA, unix.TIOCSETA
)

var systemSignals = []os.Signal{unix.SIGINFO}

func ownProgram() (string, error) { return os.Executable() }

func becomeSupervisor() {}

func onSpareThread(f func()) { go f() }

// spawnUnstoppable has nothing to add, since a fork here does not hold up its parent.
func spawnUnstoppable(program string, argv []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(program, argv, attr)
}

func startCommand(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(path, args, attr)
}

// killOrphanedCommand is for the moment after its supervisor has died.
func killOrphanedCommand(pid int) { _ = unix.Kill(pid, unix.SIGKILL) }

func findMembers(command int) (*tree.Tree, error) { return tree.Follow(command) }

// stopSignal does not ask package syscall, which takes a stop by SIGSTOP for a
// continuation. Here that is reported as a stop by SIGCONT.
func stopSignal(status syscall.WaitStatus) (sig syscall.Signal, isStop bool) {
	sig = syscall.Signal(status >> 8 & 0xff)
	return sig, sig != unix.SIGCONT
}

func isIgnored(sig syscall.Signal) bool { return signal.Ignored(sig) }

// restoreDefault comes as near as Go can.
func restoreDefault(sig syscall.Signal) { signal.Ignore(sig) }

// stopBy uses SIGSTOP, since Go cannot give a signal back its default effect.
func stopBy(syscall.Signal) { _ = unix.Kill(os.Getpid(), unix.SIGSTOP) }

// dieBy goes through an exec, which drops the runtime's handlers.
func dieBy(sig syscall.Signal) {
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(sig)) + " $$"}, nil)
}

// awaitHandlers gives every signal that was sent before the time to be handled. A
// handler does not sleep, so none is left once this thread alone is running. The
// wait is short, since the program may have other work that never rests.
func awaitHandlers() {
	const looks, interval = 300, 100 * time.Microsecond
	for range looks {
		time.Sleep(interval) // the kernel may still be going through a group's members
		if runningThreads() <= 1 {
			return
		}
	}
}

// runningThreads counts this process's threads that run or wait for a processor.
// It returns 0 if the kernel does not say.
func runningThreads() int {
	// These are from sys/proc_info.h.
	const callPidInfo, flavorTaskInfo = 2, 4
	var taskInfo struct {
		_          [6]uint64
		_          [10]int32
		numRunning int32
		_          int32
	}
	//nolint:staticcheck // package unix has no wrapper for proc_pidinfo
	_, _, errno := unix.RawSyscall6(unix.SYS_PROC_INFO, callPidInfo, uintptr(os.Getpid()), flavorTaskInfo, 0,
		uintptr(unsafe.Pointer(&taskInfo)), unsafe.Sizeof(taskInfo))
	if errno != 0 {
		return 0
	}
	return int(taskInfo.numRunning)
}
