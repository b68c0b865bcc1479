package launch

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/contain/contain/linux"
)

const (
	// followInterval is the time between two looks at a command that is running.
	followInterval = time.Second
	// endInterval is the same for one that is being ended.
	endInterval = 20 * time.Millisecond
	// killPatience is how long SIGKILL may take to work.
	killPatience = 10 * time.Second
)

// A processID names one process for good. A pid alone is reused.
type processID struct {
	pid       int
	startTime int64 // in the system's own unit
}

// A process is a row of the system's process table.
type process struct {
	processID
	parent, group int
	name          string
	zombie        bool
}

// A family is a [processTree] for a command that no boundary marks: one on macOS,
// or an unconfined one. A process is a member if its parent is, or if a member
// has made its process group, and it then stays one.
//
// So it misses a process that loses its parent between two looks, unless that is
// in a group that has been seen.
type family struct {
	mu      sync.Mutex
	members map[processID]bool
	groups  map[int]bool
	err     error // why the command could not be found
	closed  chan struct{}
}

// followFamily must be called before the command is reaped.
func followFamily(commandPID int) *family {
	f := &family{members: map[processID]bool{}, groups: map[int]bool{}, closed: make(chan struct{})}
	command, err := readProcess(commandPID)
	if err != nil {
		f.err = fmt.Errorf("%w: they cannot be listed: %w", linux.ErrNotEnded, err)
		return f
	}
	f.admit(command)
	go func() {
		for {
			select {
			case <-time.After(followInterval):
				_, _ = f.look() // End looks again, and reports a failure
			case <-f.closed:
				return
			}
		}
	}()
	return f
}

func (f *family) Close() { close(f.closed) }

func (f *family) admit(p process) {
	f.members[p.processID] = true
	if p.group == p.pid {
		f.groups[p.group] = true
	}
}

// look brings the family up to date, and returns the members that are running.
func (f *family) look() ([]process, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	table, err := listProcesses()
	if err != nil {
		return nil, fmt.Errorf("%w: they cannot be listed: %w", linux.ErrNotEnded, err)
	}
	return f.update(table), nil
}

func (f *family) update(table []process) (running []process) {
	byPID := map[int]process{}
	for _, p := range table {
		byPID[p.pid] = p
		// A group's number is its maker's pid, which is not reused while the group lasts.
		if !f.members[p.processID] {
			delete(f.groups, p.pid)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			parent := byPID[p.parent]
			isChild := f.members[parent.processID] && parent.startTime <= p.startTime
			if !f.members[p.processID] && (isChild || f.groups[p.group]) {
				f.admit(p)
				grew = true
			}
		}
	}
	// Forget what has gone: its number may be a stranger's by the next look.
	members, groups := f.members, f.groups
	f.members, f.groups = map[processID]bool{}, map[int]bool{}
	for _, p := range table {
		if !members[p.processID] {
			continue
		}
		f.admit(p)
		if groups[p.group] {
			f.groups[p.group] = true
		}
		if !p.zombie {
			running = append(running, p)
		}
	}
	// Oldest first: a shell whose child is ended before it may exit without running its trap.
	slices.SortFunc(running, func(a, b process) int {
		return cmp.Or(cmp.Compare(a.startTime, b.startTime), cmp.Compare(a.pid, b.pid))
	})
	return running
}

// End is [linux.Tree.End].
func (f *family) End(grace time.Duration) (ended []linux.Process, err error) {
	if f.err != nil {
		return nil, f.err
	}
	signalled := map[processID]bool{}
	signalAll := func(running []process, sig syscall.Signal) {
		for _, p := range running {
			p.signal(sig)
			if !signalled[p.processID] {
				signalled[p.processID] = true
				ended = append(ended, linux.Process{PID: p.pid, Name: p.name})
			}
		}
	}
	running, err := f.look()
	signalAll(running, syscall.SIGTERM)
	signalAll(running, sigContinue) // a stopped process would not act on it
	killAt := time.Now().Add(grace)
	for len(running) > 0 {
		if time.Since(killAt) > killPatience {
			return ended, fmt.Errorf("%w after SIGKILL; look for a stalled file system", linux.ErrNotEnded)
		}
		if !time.Now().Before(killAt) {
			// Stopped, they cannot start a child that SIGKILL would orphan unseen.
			signalAll(running, sigStop)
			latest, _ := f.look()
			signalAll(append(running, latest...), syscall.SIGKILL)
		}
		time.Sleep(endInterval)
		running, err = f.look()
	}
	return ended, err
}

// signal checks that p's pid is still p's. On Linux, FindProcess has opened a
// pidfd by then, so the signal cannot go astray. On macOS, the pid would have to
// be reused between the check and the signal.
func (p process) signal(sig syscall.Signal) {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // it only closes a descriptor
	now, err := readProcess(p.pid)
	if err == nil && now.processID == p.processID {
		_ = handle.Signal(sig)
	}
}
