package launch

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// notifyAndSettle is notify, but leaves no earlier signal still being handled. The
// keeper's hold begins with that wait, and hands c any interrupt that came meanwhile.
//
// The hold must come first. Go raises a fatal signal twice, and exits with 2 if a
// change of handler gets in the way of both. The hold alone is only one change.
func notifyAndSettle(c chan<- os.Signal, signals []os.Signal) {
	release := linux.HoldSignals()
	defer release()
	notify(c, signals)
}

// awaitExit waits for a child to exit, and leaves it for cmd.Wait to reap.
func awaitExit(pid int) error {
	for {
		err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func listProcesses() (table []process, err error) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil, errors.New("/proc does not show this pid namespace; mount it")
	}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, err := readProcess(pid); err == nil {
			table = append(table, p)
		}
	}
	return table, err
}

// readProcess reads fields 2 to 5, 20 and 22 of proc_pid_stat(5).
func readProcess(pid int) (process, error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, err
	}
	// The name may itself hold spaces and parentheses.
	stat := string(data)
	nameStart, nameEnd := strings.Index(stat, "("), strings.LastIndex(stat, ")")
	fromThird := strings.Fields(stat[nameEnd+1:])
	if nameStart < 0 || nameEnd < nameStart || len(fromThird) < 20 {
		return process{}, unix.EINVAL
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(fromThird[field-3], 10, 64)
		return n
	}
	return process{
		processID: processID{pid: pid, startTime: number(22)},
		parent:    int(number(4)),
		group:     int(number(5)),
		name:      stat[nameStart+1 : nameEnd],
		zombie:    fromThird[0] == "Z" && number(20) <= 1, // its other threads may run on
	}, nil
}
