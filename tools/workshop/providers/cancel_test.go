//go:build providers && linux

package providers

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/ralphint"
)

// longCommand leaves one process in a session of its own, and waits in another.
const longCommand = "setsid sleep 9001 & sleep 9002"

func TestCancellingATurnEndsItsCommands(t *testing.T) {
	each(t, all, func(u *turn) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		cmd := u.longTurn()
		p, err := ralphint.Start(ctx, cmd, ralphint.Options{ContainmentRoot: u.root, Binding: ralphint.Binding{Name: u.cli.name}})
		must(u.T, err)
		u.awaitLongCommand()
		cancel()
		if err := p.Wait(); !errors.Is(err, context.Canceled) {
			u.Errorf("Wait returned %v", err)
		}
		if left := u.processes(); len(left) > 0 {
			u.Fatalf("these survived: %v", left)
		}

		// The control: to kill the provider's process group is not enough.
		cmd = u.longTurn()
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = nil, nil, &syscall.SysProcAttr{Setpgid: true}
		must(u.T, cmd.Start())
		u.awaitLongCommand()
		must(u.T, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
		_ = cmd.Wait() // it was killed
		if len(u.processes()) == 0 {
			u.Error("nothing survived the control")
		}
	})
}

// longTurn returns a turn whose command runs until it is ended. Its output is
// captured, so a survivor would hold a pipe open.
func (u *turn) longTurn() *exec.Cmd {
	u.newTask(longCommand)
	argv := u.commandLine()
	cmd := exec.Command(argv[0], argv[1:]...)
	output := &strings.Builder{}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = u.root, u.env, output, output
	return cmd
}

func (u *turn) awaitLongCommand() {
	u.Helper()
	isRunning := func() bool {
		sleepers := 0
		for _, line := range u.processes() {
			if strings.HasPrefix(line, "sleep 900") {
				sleepers++
			}
		}
		return sleepers == 2
	}
	if !eventually(*hangLimit, isRunning) {
		u.Fatalf("the command did not start; running: %v", u.processes())
	}
}
