// Package tree finds the processes of one run, and ends them.
//
// It never signals a process that is not the run's. Each signal goes to one
// process, through a descriptor that was opened before the process was judged.
// None goes to a bare pid, to a process group or to everybody.
package tree

import (
	"cmp"
	"os"
)

// A Member is a process of the run.
type Member struct {
	ID
	Name string // as ps shows it
}

// A Tree is the processes of one run. It is for one goroutine at a time.
type Tree struct {
	root     ID   // no process of the run is older
	inDomain bool // whether the calling thread is in the run's Landlock domain
	known    map[ID]bool
}

// Beneath returns the descendants of a subreaper, without the subreaper itself.
// The kernel gives it every orphan beneath it, so none can be missed while it lives.
func Beneath(subreaper ID) *Tree {
	return &Tree{root: subreaper, known: map[ID]bool{}}
}

// InDomain returns the command and the processes of its Landlock domain.
//
// The tree must be used only on the thread that made the domain and started the
// command. Landlock lets that thread pass the ptrace check for the processes in
// its own domain, or in one nested within it, and for no others, even as root.
// On any other thread, the check would pass for all of the user's processes.
//
// Without CAP_SYS_PTRACE the check also fails for a process that has made itself
// non-dumpable. Such a process is found only while its parent is in the tree.
func InDomain(command ID) *Tree {
	return &Tree{root: command, inDomain: true, known: map[ID]bool{command: true}}
}

// contains reports whether p is a process of the run.
func (t *Tree) contains(p *process) bool {
	// The ptrace check always passes for this process and for its threads.
	if p.isThread || p.PID == os.Getpid() {
		return false
	}
	if t.known[p.ID] {
		return true
	}
	if p.ID == t.root || p.StartTime < t.root.StartTime {
		return false
	}
	sharesDomain := t.inDomain && p.traceable()
	if !sharesDomain && !t.containsParentOf(p) {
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

// Bounds on following new pids, so that a busy machine cannot hold a scan forever.
const (
	maxCatchUps = 100
	maxNewPIDs  = 10000
)

// scan calls visit for each running process of the run, perhaps more than once.
// After an error it has still visited all that it could.
func (t *Tree) scan(visit func(*process)) error {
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

// Remember notes the processes that are in the tree now, so that they can still
// be found if the subreaper above them is killed.
func (t *Tree) Remember() { _ = t.scan(func(*process) {}) }
