package tree

import (
	"fmt"
	"slices"
	"syscall"
	"time"
)

const (
	// killPatience is how long End waits for SIGKILL to take effect. Only a
	// process that is stuck in the kernel outlasts it.
	killPatience = 10 * time.Second
	// maxScans keeps processes that continue each other from holding up a freeze.
	maxScans = 20
	// maxPause is the longest time between two looks at a process that is ending.
	maxPause = 20 * time.Millisecond
)

// End sends SIGTERM to every process of the run, and SIGKILL to all that are
// there once grace has passed. With no grace, it sends only SIGKILL. It returns
// as soon as none is left, with those that it signalled.
func (t *Tree) End(grace time.Duration) ([]Member, error) {
	ended, _, err := t.EndBut(nil, grace)
	return ended, err
}

// EndBut is End, but spares the processes with these names, and reports whether it met any.
func (t *Tree) EndBut(names []string, grace time.Duration) (ended []Member, hasSpared bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spared, t.hasSpared = names, false
	ended, err = t.end(grace)
	t.spared = nil
	return ended, t.hasSpared, err
}

func (t *Tree) end(grace time.Duration) ([]Member, error) {
	var terminated []Member
	if grace > 0 {
		var err error
		terminated, err = t.freeze()
		if len(terminated) == 0 && err == nil {
			return nil, nil
		}
		signalEach(terminated, syscall.SIGTERM)
		// Children go on first, so that no parent wakes to find its child stopped.
		youngestFirst := slices.Clone(terminated)
		slices.Reverse(youngestFirst)
		signalEach(youngestFirst, sigContinue)
		if t.awaitEmpty(terminated, time.Now().Add(grace)) {
			return terminated, nil
		}
	}
	killed, err := t.kill()
	return distinct(append(terminated, killed...)), err
}

// freeze stops every process of the run, and returns them.
//
// A stopped process cannot fork, and cannot orphan its children by exiting. So
// the list is whole, and what a process starts later, to clean up after SIGTERM,
// is not on it.
func (t *Tree) freeze() (frozen []Member, err error) {
	stopped := map[ID]bool{}
	stop := func(p *process) {
		if !stopped[p.ID] {
			p.signal(sigStop)
			stopped[p.ID] = true
			frozen = append(frozen, p.Member)
		}
	}
	for scans := 1; scans <= maxScans; scans++ {
		before := len(frozen)
		err = t.scan(stop)
		// One scan can miss the child of a fork that was under way when it began.
		if scans > 1 && len(frozen) == before {
			break
		}
	}
	return frozen, err
}

// awaitEmpty reports whether the members, and whatever they start meanwhile,
// have all ended by the deadline.
func (t *Tree) awaitEmpty(members []Member, deadline time.Time) bool {
	for time.Now().Before(deadline) {
		if left := awaitEach(members, deadline); len(left) > 0 {
			return false
		}
		members = nil
		for range 2 { // twice, for the same reason as in freeze
			if err := t.scan(func(p *process) { members = append(members, p.Member) }); err != nil {
				time.Sleep(time.Until(deadline)) // they keep their grace, though they cannot be seen
				return false
			}
		}
		if len(members) == 0 {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// kill sends SIGKILL until a search finds nobody, and returns those it went to.
func (t *Tree) kill() (killed []Member, err error) {
	deadline := time.Now().Add(killPatience)
	for {
		frozen, err := t.freeze()
		if len(frozen) == 0 && err == nil {
			return killed, nil
		}
		signalEach(frozen, syscall.SIGKILL)
		killed = append(killed, frozen...)
		left := awaitEach(frozen, deadline)
		if time.Now().Before(deadline) {
			if err != nil {
				time.Sleep(maxPause) // a shortage of descriptors may pass
			}
			continue
		}
		if err != nil {
			return killed, fmt.Errorf("cannot look for the command's processes: %w", err)
		}
		if len(left) > 0 {
			return killed, fmt.Errorf("process %d (%q) is still there after SIGKILL; look for a stalled file system", left[0].PID, left[0].Name)
		}
		return killed, fmt.Errorf("the command still starts new processes after %v of SIGKILL", killPatience)
	}
}

// Continue sends SIGCONT to one process, if it is still there.
func Continue(id ID) { signalEach([]Member{{ID: id}}, sigContinue) }

// signalEach opens one process at a time, so that a large tree cannot use up
// the descriptors of the program that ends it.
func signalEach(members []Member, sig syscall.Signal) {
	for _, member := range members {
		if p, err := reopen(member.ID); err == nil {
			p.signal(sig)
			p.close()
		}
	}
}

// awaitEach waits for the members to end. If the deadline comes first, it
// returns them from the first that is still running.
func awaitEach(members []Member, deadline time.Time) (left []Member) {
	pause := time.Millisecond / 2
	for len(members) > 0 {
		if !isRunning(members[0].ID) {
			members = members[1:]
			continue
		}
		if !time.Now().Before(deadline) {
			break
		}
		time.Sleep(min(pause, time.Until(deadline)))
		pause = min(2*pause, maxPause)
	}
	return members
}

func isRunning(id ID) bool {
	p, err := reopen(id)
	if err != nil {
		return !outOfSight(err)
	}
	defer p.close()
	return p.running()
}

// distinct keeps the first of each member, in order.
func distinct(members []Member) []Member {
	seen := map[ID]bool{}
	return slices.DeleteFunc(members, func(member Member) bool {
		repeated := seen[member.ID]
		seen[member.ID] = true
		return repeated
	})
}
