//go:build linux || darwin

package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/internal/config"
)

// actAsSupervisor runs a script as `contain run` does. The
// arguments are the root, the timeout and the script.
func actAsSupervisor(args []string) {
	s := config.Options{ContainmentRoot: args[0], Namespaces: "off", Timeout: must(time.ParseDuration(args[1]))}
	cmd := exec.Command("/bin/sh", "-c", args[2], args[0])
	status, err := Supervise(cmd, must(Plan(cmd, s)))
	if errors.Is(err, context.DeadlineExceeded) {
		fmt.Fprintln(os.Stderr, err)
		return
	}
	Exit(must(status, err))
}

func diedBy(cmd *exec.Cmd) syscall.Signal {
	return cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func TestSupervisePassesASignalOnAndDiesByIt(t *testing.T) {
	needContainment(t)
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		root := newRoot(t)
		cmd := role("supervisor", root, "0", `touch "$0/../outside"; echo ready; exec sleep 600`)
		stdout := bufio.NewReader(must(cmd.StdoutPipe()))
		must(0, cmd.Start())
		expectLine(t, stdout, "ready")
		must(0, cmd.Process.Signal(sig))
		_ = cmd.Wait()
		if diedBy(cmd) != sig {
			t.Errorf("got %v, want %v", cmd.ProcessState, sig)
		}
		if _, err := os.Stat(root + "/../outside"); err == nil {
			t.Error("the command was not contained")
		}
	}
}

func TestSuperviseKeepsTheTimeout(t *testing.T) {
	needContainment(t)
	for _, root := range []string{newRoot(t), ""} {
		cmd := role("supervisor", root, "50ms", "exec sleep 600")
		stderr := bufio.NewReader(must(cmd.StderrPipe()))
		must(0, cmd.Start())
		expectLine(t, stderr, "the command timed out after 50ms")
		must(0, cmd.Wait())
		if root != "" && len(scratchLeft(root)) > 0 {
			t.Error("scratch was left")
		}
	}
}

// On macOS every run takes the way that an unconfined one takes here.
func TestSuperviseStopsWithTheCommand(t *testing.T) {
	cmd := role("supervisor", "", "10m", "echo ready; read line")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, stdout := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	expectLine(t, stdout, "ready")
	must(0, syscall.Kill(-cmd.Process.Pid, syscall.SIGTSTP))
	var status syscall.WaitStatus
	must(0, inTime(t, func() error { _, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil); return err }))
	if status.Exited() || status.Signaled() {
		t.Fatalf("got status %#x", status)
	}
	must(0, syscall.Kill(-cmd.Process.Pid, syscall.SIGCONT))
	must(fmt.Fprintln(input))
	if err := inTime(t, cmd.Wait); err != nil {
		t.Error(err)
	}
}
