package launch

import (
	"errors"

	"golang.org/x/sys/unix"
)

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
