package launch

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notifyAndSettle is notify, but leaves no earlier signal still being handled. A
// handler does not sleep, so none is left once this thread alone is running. The
// wait is short, since the program may have other work that never rests.
func notifyAndSettle(c chan<- os.Signal, signals []os.Signal) {
	notify(c, signals)
	const looks, interval = 200, 100 * time.Microsecond
	for range looks {
		if runningThreads() <= 1 {
			return
		}
		time.Sleep(interval)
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

// awaitExit waits for a child to exit, and leaves it for cmd.Wait to reap. It does
// not use waitid, which on macOS also returns when the child stops.
func awaitExit(pid int) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer unix.Close(queue)
	exit := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}
	_, err = unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil)
	if errors.Is(err, unix.ESRCH) {
		return nil // it has exited already
	}
	if err != nil {
		return err
	}
	for {
		_, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), nil)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func listProcesses() (table []process, err error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range rows {
		table = append(table, processOf(&rows[i]))
	}
	return table, err
}

func readProcess(pid int) (process, error) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	return processOf(row), nil
}

func processOf(row *unix.KinfoProc) process {
	const zombieState = 5 // SZOMB in sys/proc.h
	return process{
		processID: processID{pid: int(row.Proc.P_pid), startTime: row.Proc.P_starttime.Nano()},
		parent:    int(row.Eproc.Ppid),
		group:     int(row.Eproc.Pgid),
		name:      unix.ByteSliceToString(row.Proc.P_comm[:]),
		zombie:    row.Proc.P_stat == zombieState,
	}
}
