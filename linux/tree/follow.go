package tree

import "time"

// followInterval is the time between two looks at a command that is followed.
const followInterval = time.Second

// Follow returns the processes of a command that has no subreaper and no Landlock
// domain: one on macOS, or an unconfined one. Call it before the command is reaped.
//
// It looks at the command now and then, and its mark is a process group that a
// member has made. So it misses a process that loses its parent between two looks,
// unless that is in such a group.
func Follow(commandPID int) (*Tree, error) {
	command, err := open(commandPID)
	if err != nil {
		return nil, err
	}
	defer command.close()
	if err := checkTable(); err != nil {
		return nil, err
	}
	t := newTree(command.ID, nil)
	t.known[command.ID] = true
	own := groups{tree: t}
	own.note(command)
	t.marked = own.holds
	go func() {
		for {
			select {
			case <-time.After(followInterval):
				own.look()
			case <-t.closed:
				return
			}
		}
	}()
	return t, nil
}

// groups are the process groups that members have made.
type groups struct {
	tree    *Tree
	leaders map[int]ID
}

func (g *groups) note(p *process) {
	if g.leaders == nil {
		g.leaders = map[int]ID{}
	}
	if p.group == p.PID {
		g.leaders[p.group] = p.ID
	}
}

// holds reports whether p is in one of the groups. A group's number is its maker's
// pid, which is not reused while the group lasts.
func (g *groups) holds(p *process) bool {
	maker, isOwn := g.leaders[p.group]
	if !isOwn {
		return false
	}
	holder, err := open(p.group)
	if err != nil {
		return outOfSight(err)
	}
	defer holder.close()
	return holder.ID == maker
}

// look learns of new members, and forgets the groups that have emptied, whose
// numbers may be a stranger's by the next look.
func (g *groups) look() {
	g.tree.mu.Lock()
	defer g.tree.mu.Unlock()
	inUse := map[int]ID{}
	_ = g.tree.scan(func(p *process) { // End looks again, and reports a failure
		g.note(p)
		if maker, isOwn := g.leaders[p.group]; isOwn {
			inUse[p.group] = maker
		}
	})
	g.leaders = inUse
}
