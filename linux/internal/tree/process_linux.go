package tree

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// An ID names one process for good. A pid alone does not, because the kernel
// gives it to another process once the first is gone.
type ID struct {
	PID       int
	StartTime uint64 // in clock ticks since boot
}

// Identify returns the ID of the process that has pid now. That must be a
// process whose pid cannot be reused meanwhile, such as an unreaped child.
func Identify(pid int) (ID, error) {
	self, err := os.Readlink("/proc/self")
	if err != nil || self != strconv.Itoa(os.Getpid()) {
		return ID{}, errors.New("/proc does not show this pid namespace; mount it")
	}
	p, err := open(pid)
	if err != nil {
		return ID{}, fmt.Errorf("cannot read /proc/%d: %w", pid, err)
	}
	defer p.close()
	return p.ID, nil
}

// IsStopped reports whether the process is stopped by a signal.
func IsStopped(pid int) (bool, error) {
	p, err := open(pid)
	if err != nil {
		return false, err
	}
	defer p.close()
	return p.state == "T", nil
}

// A process is an open /proc/PID directory, and what its stat file last said.
//
// The descriptor is a pidfd: it stays bound to the process that it was opened
// for. What is read or signalled through it is that process or nothing.
type process struct {
	Member
	dir      int
	state    string
	parent   int
	threads  int
	isThread bool // a thread other than its process's first; /proc opens those by id too
}

func open(pid int) (*process, error) {
	dir, err := unix.Open("/proc/"+strconv.Itoa(pid), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	p := &process{dir: dir}
	p.PID = pid
	if err := p.readStat(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// reopen opens the process that id names, and no later one with its pid.
func reopen(id ID) (*process, error) {
	p, err := open(id.PID)
	if err == nil && p.ID != id {
		p.close()
		return nil, unix.ESRCH
	}
	return p, err
}

func (p *process) close() { _ = unix.Close(p.dir) }

// Fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const (
	stateField      = 3
	parentField     = 4
	threadsField    = 20
	startTimeField  = 22
	exitSignalField = 38
)

func (p *process) readStat() error {
	fd, err := unix.Openat(p.dir, "stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var buffer [2048]byte
	n, err := unix.Read(fd, buffer[:])
	if err != nil {
		return err
	}
	// The name is the process's own choice, and may hold spaces and parentheses.
	stat := buffer[:n]
	nameStart, nameEnd := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	afterName := strings.Fields(string(stat[nameEnd+1:]))
	if nameStart < 0 || nameEnd < nameStart || len(afterName) <= exitSignalField-stateField {
		return unix.EINVAL
	}
	field := func(number int) string { return afterName[number-stateField] }
	p.Name = string(stat[nameStart+1 : nameEnd])
	p.state = field(stateField)
	p.parent, _ = strconv.Atoi(field(parentField))
	p.threads, _ = strconv.Atoi(field(threadsField))
	p.isThread = field(exitSignalField) == "-1"
	p.StartTime, err = strconv.ParseUint(field(startTimeField), 10, 64)
	return err
}

// running reports whether p can still do anything. A process whose first thread
// has ended shows as a zombie while its other threads run on.
func (p *process) running() bool {
	dead := p.state == "Z" || p.state == "X"
	return !dead || p.threads > 1
}

// signal is the only way in which this package sends a signal. A process that
// it fails to reach is gone, or is found again by the next search.
func (p *process) signal(sig syscall.Signal) { _ = unix.PidfdSendSignal(p.dir, sig, nil, 0) }

// outOfSight reports whether err means that a process has ended, or is another
// user's on a /proc that hides those.
func outOfSight(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) || errors.Is(err, os.ErrPermission)
}

// listPIDs returns the pid of every process.
func listPIDs() ([]int, error) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer proc.Close()
	names, err := proc.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// newestPID returns the pid that the kernel gave out last, or 0 if it does not say.
func newestPID() int {
	loadavg, _ := os.ReadFile("/proc/loadavg")
	lastField := loadavg[bytes.LastIndexByte(loadavg, ' ')+1:]
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(lastField)))
	return pid
}
