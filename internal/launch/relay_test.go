//go:build linux || darwin

package launch

import (
	"bufio"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
)

// The relay is what macOS uses, so it is tried here too, in a process of its own.
func TestMain(m *testing.M) {
	if root := os.Getenv("RELAY_ROOT"); root != "" {
		p, _ := core.NewPolicy(root)
		status, _, err := relay(p, exec.Command("sh", "-c", `touch "$RELAY_ROOT/../outside"; echo ready; exec sleep 600`), nil)
		if err != nil {
			panic(err)
		}
		exitPortably(status)
	}
	m.Run()
}

func TestRelayPassesASignalOnAndDiesByIt(t *testing.T) {
	if !Available() && os.Getenv("CI") != "true" {
		t.Skip("this machine cannot contain a command")
	}
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		root := t.TempDir()
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), "RELAY_ROOT="+root)
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Process.Signal(sig)
		_ = cmd.Wait()
		if got := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != sig {
			t.Errorf("got %v, want %v", cmd.ProcessState, sig)
		}
		if _, err := os.Stat(root + "/../outside"); err == nil {
			t.Error("the command was not contained")
		}
	}
}
