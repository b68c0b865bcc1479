package tree

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

const sigStop, sigContinue = unix.SIGSTOP, unix.SIGCONT

// States of a process, from sys/proc.h.
const stateStopped, stateZombie = 4, 5

// A process is what the kernel last said of one.
type process struct {
	Member
	state         int8
	parent, group int
	isThread      bool // never, since threads have no pids here
}

func open(pid int) (*process, error) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if errors.Is(err, unix.EIO) { // the answer was empty
		err = unix.ESRCH
	}
	if err != nil {
		return nil, err
	}
	id := ID{PID: pid, StartTime: uint64(row.Proc.P_starttime.Nano())}
	return &process{
		Member: Member{ID: id, Name: unix.ByteSliceToString(row.Proc.P_comm[:])},
		state:  row.Proc.P_stat, parent: int(row.Eproc.Ppid), group: int(row.Eproc.Pgid),
	}, nil
}

func (p *process) close() {}

func (p *process) readStat() error {
	now, err := reopen(p.ID)
	if err == nil {
		*p = *now
	}
	return err
}

func (p *process) running() bool { return p.state != stateZombie }

func (p *process) stopped() bool { return p.state == stateStopped }

// signal could go astray only if the pid had been reused since p was read, a moment ago.
func (p *process) signal(sig syscall.Signal) { _ = unix.Kill(p.PID, sig) }

func checkTable() error { return nil }

func listPIDs() (pids []int, err error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range rows {
		pids = append(pids, int(rows[i].Proc.P_pid))
	}
	return pids, err
}

// newestPID returns 0, since the kernel does not say.
func newestPID() int { return 0 }
