// Package caller reads a thread that waits in a trapped call: its memory, the
// files that its arguments name, and its credentials. It judges nothing, changes
// no file, and has no way to answer the call.
//
// To pin a file is to open it with O_PATH. The descriptor then stands for that
// very file, whatever happens to its name.
//
// Everything here is read through a thread id, which the kernel gives to another
// thread if the caller is killed. So before acting on what was read, check that
// the call still waits.
//
// The guard is outside the boundary, so it must do no more for a caller than the caller
// could:
//
//   - No address of the caller's reaches the guard's own syscall.
//   - A change is made with the caller's ids and capabilities. Raised ones serve only to
//     read and to open.
//   - /, .. and /proc/self mean the caller's, and a file is pinned on the caller's own
//     mounts, so the read-only ones bind the guard too.
package caller

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// ErrUnreadable means that a caller, or what it names, cannot be inspected. Any
// other error from this package is the errno that the kernel would have given.
var ErrUnreadable = errors.New("the call cannot be inspected")

// An Inspector opens callers. It is safe for concurrent use.
type Inspector struct {
	self identity

	// Walking /proc would take a third of each call's time, so two of its
	// directories are kept open.
	ownFDs int // /proc/self/fd
	mu     sync.Mutex
	recent threadDir // of the caller that was closed last
}

// NewInspector returns an Inspector, which must be closed after its last Caller.
func NewInspector() *Inspector {
	// On failure this is -1. No file then has a known path, so none is allowed by its path.
	ownFDs, _ := unix.Open("/proc/self/fd", pinDirectory, 0)
	return &Inspector{self: ownIdentity(), ownFDs: ownFDs, recent: threadDir{fd: -1}}
}

// Close releases the Inspector's descriptors.
func (in *Inspector) Close() {
	in.swapRecent(threadDir{fd: -1}).close()
	_ = unix.Close(in.ownFDs)
}

func (in *Inspector) swapRecent(dir threadDir) threadDir {
	in.mu.Lock()
	defer in.mu.Unlock()
	old := in.recent
	in.recent = dir
	return old
}

// A Caller is a thread that waits in a trapped call. It owns every descriptor
// and buffer that is taken on its behalf, until Close.
type Caller struct {
	Args seccomp.Args

	*Inspector
	dir threadDir
	pid int // 0 until it is needed

	// lowered is set while this thread has taken on the caller's credentials.
	lowered *capabilities

	fds     []int
	buffers [][]byte
}

// Open returns the Caller for a thread and the arguments of its call.
func (in *Inspector) Open(tid int, args seccomp.Args) *Caller {
	dir := in.swapRecent(threadDir{fd: -1})
	if dir.tid != tid {
		dir.close()
		dir = threadDir{tid: tid, fd: -1}
	} else if dir.fd < 0 {
		// Its second call in a row, so more are likely.
		dir.fd, _ = unix.Open(procPath(tid, ""), pinDirectory, 0)
	}
	return &Caller{Args: args, Inspector: in, dir: dir}
}

// Close releases all that was taken on the caller's behalf.
func (c *Caller) Close() {
	for _, fd := range c.fds {
		_ = unix.Close(fd)
	}
	c.swapRecent(c.dir).close()
}

// Keep takes the result of an open, and has the descriptor closed with c.
func (c *Caller) Keep(fd int, err error) (int, error) {
	if err == nil {
		c.fds = append(c.fds, fd)
	}
	return fd, err
}

// Process returns the id and the name of the caller's process.
func (c *Caller) Process() (pid int, name string) {
	comm, _ := os.ReadFile(procPath(c.processID(), "comm"))
	return c.processID(), strings.TrimSuffix(string(comm), "\n")
}

func (c *Caller) processID() int {
	if c.pid == 0 {
		c.pid = processOf(c.dir.tid)
	}
	return c.pid
}

// Umask returns the caller's umask.
func (c *Caller) Umask() (uint32, error) {
	umask, err := strconv.ParseUint(readFields(c.dir.tid, "status").get("Umask"), 8, 32)
	if err != nil {
		return 0, ErrUnreadable
	}
	return uint32(umask), nil
}
