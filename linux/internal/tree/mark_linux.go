package tree

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// InDomain returns the command and the processes of its Landlock domain. Call it
// on the thread that made the domain and started the command, before the command
// is reaped, and use the tree only on that thread.
//
// Landlock lets that thread pass the ptrace check for the processes in its own
// domain, or in one nested within it, and for no others, even as root. Without
// CAP_SYS_PTRACE that check also fails for a process that has made itself
// non-dumpable. If the domain scopes signals, the check for a signal finds those.
func InDomain(commandPID int, signalsScoped bool) (*Tree, error) {
	command, err := Identify(commandPID)
	if err != nil {
		return nil, err
	}
	thread := unix.Gettid()
	marked := func(p *process) bool {
		if unix.Gettid() != thread {
			// Here the checks would pass for every process of the user's.
			panic("tree: used on a thread outside its Landlock domain")
		}
		return p.traceable() || signalsScoped && p.signallable()
	}
	t := newTree(command, marked)
	t.known[command] = true
	return t, nil
}

// traceable reports whether the ptrace check lets the calling thread look into
// p. Reading a namespace link asks for that check and does no more.
func (p *process) traceable() bool {
	var target [64]byte
	_, err := unix.Readlinkat(p.dir, "ns/user", target[:])
	return err == nil
}

// signallable asks with signal 0, which is never delivered.
func (p *process) signallable() bool { return unix.PidfdSendSignal(p.dir, 0, nil, 0) == nil }

// MarkByNamespace lets a tree from [Beneath] outlive its subreaper. Call it as the
// command starts. From then on a process also belongs to the run if it is in the
// command's mount namespace, or in or beneath its user namespace. A namespace that
// the command shares with this process does not count.
func (t *Tree) MarkByNamespace() {
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", t.root.PID))
	var commandPID int
	if _, err := fmt.Sscan(string(children), &commandPID); err != nil {
		return
	}
	command, err := open(commandPID)
	if err != nil {
		return
	}
	defer command.close()
	if !t.contains(command) { // its pid has been reused
		return
	}
	mounts, hasMounts := t.pinNamespace(command, "ns/mnt")
	users, hasUsers := t.pinNamespace(command, "ns/user")
	t.marked = func(p *process) bool {
		return hasMounts && p.inMountNamespace(mounts) || hasUsers && p.underUserNamespace(users)
	}
}

// A namespace is known by its inode, for as long as something keeps it alive.
type namespace struct{ device, inode uint64 }

func namespaceAt(dir int, name string) (namespace, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(dir, name, &stat, unix.AT_EMPTY_PATH)
	return namespace{device: uint64(stat.Dev), inode: stat.Ino}, err //nolint:unconvert // narrower on mips
}

// pinNamespace keeps one of p's namespaces alive, since the kernel
// gives a dead one's inode to the next that anybody makes.
func (t *Tree) pinNamespace(p *process, link string) (pinned namespace, isOwn bool) {
	fd, err := unix.Openat(p.dir, link, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return namespace{}, false
	}
	t.pinned = append(t.pinned, fd)
	pinned, pinnedErr := namespaceAt(fd, "")
	ours, oursErr := namespaceAt(unix.AT_FDCWD, "/proc/thread-self/"+link)
	return pinned, pinnedErr == nil && oursErr == nil && pinned != ours
}

func (p *process) inMountNamespace(want namespace) bool {
	got, err := namespaceAt(p.dir, "ns/mnt")
	return err == nil && got == want
}

// underUserNamespace walks up from p's user namespace. The kernel ends the walk
// with EPERM at this process's own.
func (p *process) underUserNamespace(want namespace) bool {
	fd, err := unix.Openat(p.dir, "ns/user", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for err == nil {
		current := fd
		got, statErr := namespaceAt(current, "")
		if statErr == nil && got == want {
			_ = unix.Close(current)
			return true
		}
		fd, err = unix.IoctlRetInt(current, unix.NS_GET_PARENT)
		_ = unix.Close(current)
	}
	return false
}
