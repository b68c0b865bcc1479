package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
	"unsafe"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

const chmodLoopArg = "--chmod-loop"

// chmodLoop prints the mean time of one chmod.
func chmodLoop() {
	const calls = 20000
	check(os.WriteFile("f", nil, 0o644))
	begin := time.Now()
	for range calls {
		check(os.Chmod("f", 0o600))
	}
	fmt.Print(time.Since(begin) / calls)
}

// chmods is a trial of one chmod in dir.
func (l *lab) chmods(start starter, dir string) trial {
	return func() time.Duration {
		var out bytes.Buffer
		cmd := l.command(dir, must(os.Executable()), chmodLoopArg)
		cmd.Stdout = &out
		start.time(cmd)
		return must(time.ParseDuration(out.String()))
	}
}

func (l *lab) guardedCall() []result {
	root := l.dir(l.memory, "call")
	m := race(11, l.chmods(bare, root), l.chmods(answeredAtOnce, root), l.chmods(guarded(root), root))
	return []result{
		ratio("One guarded chmod, to an empty round trip", m[2], m[1], 2),
		ratio("The same, to a bare chmod", m[2], m[0], 0),
	}
}

// manyGrants changes a file in the last grant, which a search in order finds last.
func (l *lab) manyGrants() []result {
	root := l.dir(l.memory, "call")
	with := func(count int) trial {
		var grants []core.Grant
		for i := range count {
			grants = append(grants, core.Grant{Path: l.dir(l.memory, "grants", fmt.Sprintf("%03d", i))})
		}
		return l.chmods(inside(must(core.NewPolicy(root, grants...))), grants[count-1].Path)
	}
	m := race(11, with(500), with(50))
	return []result{ratio("One guarded chmod with 500 grants, to 50", m[0], m[1], 1.2)}
}

// answeredAtOnce starts cmd under a listener that answers each chmod and does nothing.
func answeredAtOnce(cmd *exec.Cmd) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine
		program := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_FCHMODAT, Jf: 1},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		}
		check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER,
			uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
		if errno != 0 {
			started <- errno
			return
		}
		go answer(listener)
		started <- cmd.Start()
	}()
	return <-started
}

// answer is the cheapest possible server: no poll, and no look at the call.
func answer(listener uintptr) {
	defer unix.Close(int(listener))
	_ = unix.IoctlSetInt(int(listener), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		var notification [10]uint64 // the id comes first, as in the response
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&notification))); errno != 0 {
			fds := []unix.PollFd{{Fd: int32(listener)}}
			if _, err := unix.Poll(fds, 0); err == nil && fds[0].Revents&unix.POLLHUP != 0 {
				return
			}
			continue
		}
		response := [3]uint64{notification[0]}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response)))
	}
}
