package linux

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
)

// A Tree is a command that [StartTree] has started, and all that it has spawned,
// whether or not that has called setsid or lost its parent. It is safe for
// concurrent use, and holds a thread until it is closed.
//
// One kind of process can be missed: one that makes itself non-dumpable, as
// ssh-agent does, and has also lost its parent. It is found if this process has
// CAP_SYS_PTRACE, or if the run has namespaces or isolated signals. With namespaces,
// a SIGKILL to the command's process group ends the supervisor that knows the others.
type Tree struct {
	// members is used only by the goroutine in serve. For a tree that is known by
	// its Landlock domain, that goroutine is on the thread inside the domain.
	members  *tree.Tree
	trackErr error // why members is nil
	requests chan func()

	// resume, if set, continues the helper and its supervisor. They are no members, but
	// a SIGSTOP to the command's group stops them too, and cmd.Wait waits for them.
	resume func()

	closeOnce sync.Once
	closed    chan struct{}
}

func newTree() *Tree {
	return &Tree{requests: make(chan func()), closed: make(chan struct{})}
}

// trackDomain must be called on the thread that started the command, before the
// command is reaped, and serve must follow on that same thread.
func (t *Tree) trackDomain(commandPID int, signalsScoped bool) {
	t.members, t.trackErr = tree.InDomain(commandPID, signalsScoped)
}

// treeBeneath returns the tree of a command that runs through the helper.
func treeBeneath(supervisor tree.ID, cmd *exec.Cmd) *Tree {
	t := newTree()
	t.members = tree.Beneath(supervisor)
	if supervisor.PID == 0 {
		t.trackErr = errors.New("/proc does not show the supervisor")
	}
	helper := cmd.Process
	t.resume = func() {
		tree.Continue(supervisor)
		_ = helper.Signal(syscall.SIGCONT)
	}
	go t.serve()
	return t
}

// serve carries out requests until the tree is closed.
func (t *Tree) serve() {
	if t.members != nil {
		defer t.members.Close()
	}
	for {
		select {
		case request := <-t.requests:
			request()
		case <-t.closed:
			return
		}
	}
}

// End sends SIGTERM to every process of the tree, and SIGKILL to all that are
// there once grace has passed. With a grace of zero it sends only SIGKILL. It
// returns as soon as none is left, with those that it signalled. It signals no
// other process, and may be called after cmd.Wait too, to end survivors.
//
// It needs /proc. If some may be left, the error matches [ErrNotEnded].
func (t *Tree) End(grace time.Duration) (ended []Process, err error) {
	if t.trackErr != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotEnded, t.trackErr)
	}
	done := make(chan struct{})
	request := func() {
		defer close(done)
		if t.resume != nil {
			t.resume()
		}
		var members []tree.Member
		members, err = t.members.End(grace)
		ended = processes(members)
	}
	select {
	case t.requests <- request:
		<-done
		if err != nil {
			return ended, fmt.Errorf("%w: %w", ErrNotEnded, err)
		}
		return ended, nil
	case <-t.closed:
		return nil, errors.New("the tree is closed")
	}
}

// Close lets go of the tree. It ends no process, and may be called twice.
func (t *Tree) Close() { t.closeOnce.Do(func() { close(t.closed) }) }

func processes(members []tree.Member) []Process {
	var list []Process
	for _, member := range members {
		list = append(list, Process{PID: member.PID, Name: member.Name})
	}
	return list
}
