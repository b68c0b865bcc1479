//go:build linux || darwin

package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/internal/config"
)

// actAsSupervisor runs a script under the relay, which is what macOS uses. The
// arguments are the root, the timeout and the script.
func actAsSupervisor(args []string) {
	s := config.Options{ContainmentRoot: args[0], Namespaces: "off", Timeout: must(time.ParseDuration(args[1]))}
	cmd := exec.Command("/bin/sh", "-c", args[2], args[0])
	status, err := supervise(cmd, must(Plan(cmd, s)), false)
	if errors.Is(err, context.DeadlineExceeded) {
		fmt.Println(err)
		return
	}
	exitPortably(must(status, err))
}

func diedBy(cmd *exec.Cmd) syscall.Signal {
	return cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func TestRelayPassesASignalOnAndDiesByIt(t *testing.T) {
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

func TestRelayKeepsTheTimeout(t *testing.T) {
	needContainment(t)
	for _, root := range []string{newRoot(t), ""} {
		cmd := role("supervisor", root, "50ms", "exec sleep 600")
		stdout := bufio.NewReader(must(cmd.StdoutPipe()))
		must(0, cmd.Start())
		expectLine(t, stdout, "the command timed out after 50ms")
		must(0, cmd.Wait())
		if root != "" && len(scratchLeft(root)) > 0 {
			t.Error("scratch was left")
		}
	}
}

// The command waits for input that never comes, so only the signal can end it.
func TestRelayLosesNoSignalDuringALaunch(t *testing.T) {
	needContainment(t)
	root := newRoot(t)
	spans := make([]time.Duration, 16)
	inParallel(t, len(spans), func(i int) {
		cmd := role("supervisor", root, "0", "exit")
		must(0, cmd.Start())
		began := time.Now()
		must(0, cmd.Wait())
		spans[i] = time.Since(began)
	})
	inParallel(t, times(2000, 16), func(i int) {
		random := rand.New(rand.NewPCG(uint64(i), 1))
		cmd := role("supervisor", root, "0", "read line")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		var stderr strings.Builder
		cmd.Stderr = &stderr
		input := must(cmd.StdinPipe())
		defer input.Close()
		must(0, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(spans[i%len(spans)]))))
		target := []int{cmd.Process.Pid, -cmd.Process.Pid}[random.IntN(2)]
		must(0, syscall.Kill(target, syscall.SIGTERM))
		var exit *exec.ExitError
		if err := inTime(t, cmd.Wait); !errors.As(err, &exit) || diedBy(cmd) != syscall.SIGTERM {
			t.Errorf("launch %d, signalled as %d: %v\n%s", i, target, err, &stderr)
		}
	})
	if left := scratchLeft(root); len(left) > 0 {
		t.Errorf("%d scratch directories were left", len(left))
	}
}
