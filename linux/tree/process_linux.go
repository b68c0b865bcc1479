package tree

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const sigStop, sigContinue = unix.SIGSTOP, unix.SIGCONT

// A process is an open /proc/PID directory, and what its stat file last said.
//
// The descriptor is a pidfd: it stays bound to the process that it was opened
// for. What is read or signalled through it is that process or nothing.
type process struct {
	Member
	dir      int
	state    string
	parent   int
	group    int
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

func (p *process) close() { _ = unix.Close(p.dir) }

// Fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const (
	stateField      = 3
	parentField     = 4
	groupField      = 5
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
	p.group, _ = strconv.Atoi(field(groupField))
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

func (p *process) stopped() bool { return p.state == "T" }

// checkTable fails if the system's list of processes is not to be trusted.
func checkTable() error {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc does not show this pid namespace; mount it")
	}
	return nil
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
