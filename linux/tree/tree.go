// Package tree finds the processes of one run, and ends them.
//
// It never signals a process that is not the run's. Each signal goes to one
// process, and none to a process group or to everybody. On Linux it goes through
// a descriptor that was opened before the process was judged.
//
// It serves macOS too, and is exported only so that contain's other modules can
// use it. It is no part of the API.
package tree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
)

// An ID names one process for good. A pid alone does not, because the kernel
// gives it to another process once the first is gone.
type ID struct {
	PID       int
	StartTime uint64 // in the system's own unit
}

// Identify returns the ID of the process that has pid now. That must be a
// process whose pid cannot be reused meanwhile, such as an unreaped child.
func Identify(pid int) (ID, error) {
	if err := checkTable(); err != nil {
		return ID{}, err
	}
	p, err := open(pid)
	if err != nil {
		return ID{}, fmt.Errorf("cannot look at process %d: %w", pid, err)
	}
	defer p.close()
	return p.ID, nil
}

// MayBeStopped reports whether a signal has stopped the process, or the system does not say.
func MayBeStopped(pid int) bool {
	if checkTable() != nil {
		return true
	}
	p, err := open(pid)
	if err != nil {
		return !outOfSight(err)
	}
	defer p.close()
	return p.stopped()
}

// reopen opens the process that id names, and no later one with its pid.
func reopen(id ID) (*process, error) {
	p, err := open(id.PID)
	if err == nil && p.ID != id {
		p.close()
		return nil, syscall.ESRCH
	}
	return p, err
}

// outOfSight reports whether err means that a process has ended, or is another
// user's on a system that hides those.
func outOfSight(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ESRCH) || errors.Is(err, os.ErrPermission)
}

// A Member is a process of the run.
type Member struct {
	ID
	Name string // as ps shows it
}

// A Tree is the processes of one run.
//
// A process belongs to the run if its parent does, or if it bears the run's mark:
// something that children inherit, and that no stranger has. The mark is how an
// orphan is known. Each constructor chooses one.
type Tree struct {
	root   ID // no process of the run is older
	marked func(*process) bool
	known  map[ID]bool
	mu     sync.Mutex // held during a search
	closed chan struct{}

	spared    []string // see EndBut
	hasSpared bool

	// strangers spares one scan from judging a parent again for each child.
	strangers map[ID]bool
}

func newTree(root ID, marked func(*process) bool) *Tree {
	return &Tree{root: root, marked: marked, known: map[ID]bool{}, strangers: map[ID]bool{}, closed: make(chan struct{})}
}

// Beneath returns the descendants of a subreaper, without the subreaper itself.
// It needs no mark: the kernel gives a subreaper every orphan beneath it.
func Beneath(subreaper ID) *Tree {
	return newTree(subreaper, func(*process) bool { return false })
}

// Close lets go of the tree. It must not be used again.
func (t *Tree) Close() { close(t.closed) }

// contains reports whether p is a process of the run.
func (t *Tree) contains(p *process) bool {
	// This process and its threads always pass the checks that InDomain uses.
	if p.isThread || p.PID == os.Getpid() {
		return false
	}
	if t.known[p.ID] {
		return true
	}
	if p.ID == t.root || p.StartTime < t.root.StartTime || t.strangers[p.ID] {
		return false
	}
	if !t.marked(p) && !t.containsParentOf(p) {
		t.strangers[p.ID] = true
		return false
	}
	t.known[p.ID] = true // it stays a member if it is orphaned later
	return true
}

// containsParentOf reports whether p's parent is the root or a process of the run.
func (t *Tree) containsParentOf(p *process) bool {
	for {
		parentPID, contained := p.parent, false
		if parent, err := open(parentPID); err == nil {
			contained = parent.ID == t.root || t.contains(parent)
			parent.close()
		}
		// The parent may have ended, and its pid gone to a stranger, before it was
		// opened. If so p has a new parent by now, and that one has to be judged.
		if err := p.readStat(); err != nil {
			return false
		}
		if p.parent == parentPID {
			return contained
		}
	}
}

func byAge(a, b ID) int {
	return cmp.Or(cmp.Compare(a.StartTime, b.StartTime), cmp.Compare(a.PID, b.PID))
}

// Bounds on following new pids, so that a busy machine cannot hold a scan forever.
const (
	maxCatchUps = 100
	maxNewPIDs  = 10000
)

// scan calls each for every running process of the run that is not spared, perhaps more than once.
// After an error it has still visited all that it could.
func (t *Tree) scan(each func(*process)) error {
	visit := func(p *process) {
		if slices.Contains(t.spared, p.Name) {
			t.hasSpared = true
		} else {
			each(p)
		}
	}
	clear(t.strangers)
	// Those that are known come first, since a fork loop is likely to be among them.
	for _, id := range slices.SortedFunc(maps.Keys(t.known), byAge) {
		p, err := reopen(id)
		if outOfSight(err) {
			delete(t.known, id)
		}
		if err != nil {
			continue
		}
		if p.running() {
			visit(p)
		}
		p.close()
	}
	newest := newestPID()
	pids, failure := listPIDs()
	examine := func(pid int) {
		p, err := open(pid)
		if err != nil {
			if !outOfSight(err) {
				failure = cmp.Or(failure, err)
			}
			return
		}
		defer p.close()
		if p.running() && t.contains(p) {
			visit(p)
		}
	}
	for _, pid := range pids {
		examine(pid)
	}
	// A process that forks and exits over and over is gone from any list before
	// the list has been read. Pids are given out in order, and looking at one is
	// quicker than forking, so following the new pids catches up with it.
	for range maxCatchUps {
		previous := newest
		newest = newestPID()
		if newest == previous {
			break
		}
		if newest < previous { // the pids have wrapped around
			previous = 0
		}
		for pid := max(previous, newest-maxNewPIDs) + 1; pid <= newest; pid++ {
			examine(pid)
		}
	}
	return failure
}
