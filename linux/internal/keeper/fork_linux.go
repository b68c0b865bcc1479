package keeper

// The functions marked nosplit run in a fork that has one thread and no
// runtime. They must not allocate, grow the stack or write a pointer.

import (
	"syscall"
	"unsafe"

	"github.com/contain/contain/linux/internal/confine"
	"golang.org/x/sys/unix"
)

// What the wrapper sends the keeper: the two highest real-time signals.
const (
	sigServe syscall.Signal = 63 // become the survivors' server
	sigSync  syscall.Signal = 64 // answer; the kernel sends it too, if the wrapper dies
)

// A report goes from the keeper, or the command before its exec, to the wrapper.
type report struct{ kind, a, b int32 }

const (
	failed    = iota // a: step, b: errno
	started          // a: pid, b: listener
	signalled        // a: signal, b: sender
	stopped          // a: wait status
	resumed
	ended // a: wait status, b: 1 if the keeper still has children
	detached
)

// fork starts the keeper, with every signal blocked. All three processes share
// one descriptor table until they exec, which is how the listener gets here.
//
// The steps are called side by side, not nested, so that they fit the nosplit
// limit in a debug build too.
//
//go:nosplit
//go:norace
func (p *plan) fork() {
	setMask(unix.SIG_SETMASK, &p.all, &p.mask)
	if p.cloneKeeper(); p.errno != 0 || p.keeper != 0 {
		setMask(unix.SIG_SETMASK, &p.mask, nil)
		return
	}
	if !p.adopt() {
		exit()
	}
	// The keeper sleeps here until the command has reached exec.
	pid := vfork(unix.CLONE_VM | unix.CLONE_VFORK | unix.CLONE_FILES | uintptr(unix.SIGCHLD))
	if pid < 0 {
		p.send(failed, int32(confine.Fork), int32(-pid))
		exit()
	}
	if pid == 0 {
		if p.listener, p.failure = p.restriction.Enter(); p.failure.Errno == 0 {
			p.become()
		}
		p.send(failed, int32(p.failure.Step), int32(p.failure.Errno))
		exit()
	}
	p.command = uintptr(pid)
	p.send(started, int32(pid), int32(p.listener))
	p.rename()
	for p.awaitChild() {
		p.reap()
	}
	if p.serving {
		p.serve()
	}
	exit()
}

//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) cloneKeeper() {
	p.keeper, p.errno = sys(unix.SYS_CLONE, unix.CLONE_FILES|unix.CLONE_PIDFD|uintptr(unix.SIGCHLD), 0, uintptr(unsafe.Pointer(&p.pidfd)), 0)
}

// adopt makes the keeper the parent of orphans, and ties it to the wrapper.
//
//go:nosplit
//go:norace
func (p *plan) adopt() bool {
	do(unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1, 0)
	do(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(sigSync), 0)
	parent, _ := sys(unix.SYS_GETPPID, 0, 0, 0, 0)
	return parent == p.wrapper
}

// become execs the command, and returns only on failure.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) become() {
	// No handler may run here once signals are unblocked.
	for sig := uintptr(1); sig <= lastSignal; sig++ {
		p.action.handler = uintptr(p.ignored >> (sig - 1) & sigIgnore)
		setAction(sig, &p.action, nil)
	}
	setMask(unix.SIG_SETMASK, &p.mask, nil)
	do(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NOFILE, uintptr(unsafe.Pointer(&p.fileLimit)))
	// A SIGKILL to the group must reach a command that has left it.
	do(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0)
	p.failure.Step = confine.Exec
	_, p.failure.Errno = sys(unix.SYS_EXECVE, uintptr(unsafe.Pointer(p.path)), uintptr(unsafe.Pointer(p.args)), uintptr(unsafe.Pointer(p.env)), 0)
}

// awaitChild reports signals until a child has news. It returns false when the
// keeper's own work is over.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) awaitChild() bool {
	for !p.ended || p.survivors != 0 || p.waking {
		timeout := uintptr(0)
		if p.waking {
			timeout = uintptr(unsafe.Pointer(&p.wakeInterval))
		}
		sig, errno := sys(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&p.all)), uintptr(unsafe.Pointer(&p.signal)), timeout, sigsetSize)
		switch parent, _ := sys(unix.SYS_GETPPID, 0, 0, 0, 0); {
		case parent != p.wrapper:
			if !p.ended { // the wrapper stands for the command, so they die together
				do(unix.SYS_KILL, p.command, uintptr(unix.SIGKILL), 0)
			}
			return false
		case errno == unix.EAGAIN:
			// Whoever woke or killed the command may not know that the wrapper stopped
			// with it, or is about to. Once it has read the news, it is awake.
			do(unix.SYS_IOCTL, p.reports, unix.TIOCINQ, uintptr(unsafe.Pointer(&p.unread)))
			if p.waking = p.unread != 0; p.waking {
				do(unix.SYS_KILL, p.wrapper, uintptr(unix.SIGCONT), 0)
			}
		case errno != 0:
		case p.ended:
			if p.serving = sig == uintptr(sigServe); p.serving {
				return false
			}
		case sig == uintptr(unix.SIGCHLD):
			return true
		default:
			p.send(signalled, int32(sig), p.signal.sender)
		}
	}
	return false
}

// reap collects every child that has news, and reports the command's.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) reap() {
	const options = unix.WNOHANG | unix.WUNTRACED | unix.WCONTINUED | unix.WALL
	const anyChild, continuedStatus, stoppedMark = ^uintptr(0), 0xffff, 0x7f
	for final := int32(0); ; {
		switch pid, errno := sys(unix.SYS_WAIT4, anyChild, uintptr(unsafe.Pointer(&p.status)), options, 0); {
		case errno != 0 || pid == 0:
			if p.ended && errno == 0 {
				p.survivors = 1
			}
			if p.ended {
				p.send(ended, final, p.survivors)
			}
			return
		case pid != p.command:
		case p.status == continuedStatus:
			p.stopped, p.waking = false, true
			p.send(resumed, 0, 0)
		case p.status&0xff == stoppedMark:
			p.stopped, p.waking = true, false
			p.send(stopped, p.status, 0)
		default:
			p.ended, final, p.waking = true, p.status, p.waking || p.stopped
		}
	}
}

// serve leaves the wrapper's terminal, output and directory, and execs the server.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) serve() {
	do(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, 0, 0)
	do(unix.SYS_SETSID, 0, 0, 0)
	do(unix.SYS_CHDIR, uintptr(unsafe.Pointer(p.root)), 0, 0)
	if _, errno := sys(unix.SYS_CLOSE_RANGE, 1, 2, unix.CLOSE_RANGE_UNSHARE, 0); errno == 0 {
		p.send(detached, 0, 0)
		do(unix.SYS_EXECVE, uintptr(unsafe.Pointer(p.self)), uintptr(unsafe.Pointer(p.server)), uintptr(unsafe.Pointer(p.env)))
	}
}

// rename keeps pkill from matching both wrapper and keeper, which would pass
// for a signal to the group.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) rename() {
	do(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(p.name)), 0)
	for i := range p.ownArgs {
		p.ownArgs[i] = keeperName[min(i, len(keeperName)-1)]
	}
}

//go:nosplit
//go:norace
//go:nocheckptr
func (p *plan) send(kind, a, b int32) {
	p.report = report{kind, a, b}
	_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, p.reports, uintptr(unsafe.Pointer(&p.report)), unsafe.Sizeof(p.report), 0, 0, 0)
}

//go:nosplit
//go:norace
func exit() { do(unix.SYS_EXIT_GROUP, 0, 0, 0) }

// sys makes a syscall. Pointer arguments must point into the plan, which does not move.
//
//go:nosplit
//go:norace
func sys(number, a, b, c, d uintptr) (uintptr, syscall.Errno) {
	result, _, errno := syscall.RawSyscall6(number, a, b, c, d, 0, 0)
	return result, errno
}

// do makes a syscall whose failure nobody could act on.
//
//go:nosplit
//go:norace
func do(number, a, b, c uintptr) { _, _, _ = syscall.RawSyscall6(number, a, b, c, 0, 0, 0) }
