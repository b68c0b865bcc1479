//go:build unix

package launch

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// ownerOf returns the user that cmd switches to, or nil.
func ownerOf(cmd *exec.Cmd) *fspath.Owner {
	if attr := cmd.SysProcAttr; attr != nil && attr.Credential != nil {
		return &fspath.Owner{UID: int(attr.Credential.Uid), GID: int(attr.Credential.Gid)}
	}
	return nil
}

// kill ends a started command, and its process group if it leads one.
func kill(cmd *exec.Cmd) {
	if attr := cmd.SysProcAttr; attr != nil && (attr.Setsid || attr.Setpgid && attr.Pgid == 0) {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	_ = cmd.Process.Kill()
}

// replace turns this process into cmd, unconfined. It returns only on failure.
func replace(cmd *exec.Cmd) error {
	return &core.ExecError{Name: cmd.Path, Err: syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())}
}

// Exit ends this process with the same code, or by the same signal.
func Exit(status syscall.WaitStatus) {
	if runtime.GOOS == "linux" {
		linux.Exit(status)
	}
	exitPortably(status)
}

func exitPortably(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	// Go's runtime keeps handlers for most signals, and exec is what drops them.
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(status.Signal())) + " $$"}, nil)
	os.Exit(128 + int(status.Signal()))
}

const sigStop, sigContinue = syscall.SIGSTOP, syscall.SIGCONT

// relayedSignals are those that the portable supervisor passes on.
var relayedSignals = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}

// wasTyped reports whether a terminal may have sent sig, and so sent it to the
// command as well. Package os/signal does not say who the sender was.
func wasTyped(sig os.Signal) bool {
	return (sig == unix.SIGINT || sig == unix.SIGQUIT) && inForeground()
}

// actOnLateSignal sends this process an interrupt that it had held.
func actOnLateSignal(sig os.Signal) {
	if slices.Contains(interrupts, sig) {
		_ = unix.Kill(os.Getpid(), sig.(syscall.Signal))
	}
}

func isBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}
