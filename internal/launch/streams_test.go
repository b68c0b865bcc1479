//go:build linux || darwin

package launch

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/contain/contain/internal/config"
)

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

// Each case runs under plain os/exec too, which is the standard.
func TestStreamsBehaveAsInOsExec(t *testing.T) {
	broken := errors.New("broken")
	large := strings.Repeat("0123456789", 50000)
	for _, c := range []struct {
		name, script string
		change       func(*exec.Cmd)
		output       string
		err          error
	}{
		{name: "input", script: "cat", change: func(c *exec.Cmd) { c.Stdin = strings.NewReader(large) }, output: large},
		{name: "unread input", script: "exit", change: func(c *exec.Cmd) { c.Stdin = strings.NewReader(large) }},
		{name: "failing input", script: "cat", change: func(c *exec.Cmd) { c.Stdin = iotest.ErrReader(broken) }, err: broken},
		{name: "failing output", script: "echo", change: func(c *exec.Cmd) { c.Stdout = failingWriter{err: broken} }, err: broken},
		{name: "one writer", script: "echo 1; echo 2 >&2; echo 3", change: func(c *exec.Cmd) { c.Stderr = c.Stdout }, output: "1\n2\n3\n"},
		{name: "late output", script: "(sleep 0.1; echo late) &", change: func(*exec.Cmd) {}, output: "late\n"},
		{name: "WaitDelay", script: "sleep 600 &", change: func(c *exec.Cmd) { c.WaitDelay = time.Millisecond }, err: exec.ErrWaitDelay},
	} {
		for _, plain := range []bool{true, false} {
			var out bytes.Buffer
			cmd := exec.Command("/bin/sh", "-c", c.script)
			cmd.Stdout, cmd.SysProcAttr = &out, &syscall.SysProcAttr{Setpgid: true}
			c.change(cmd)
			stdout, wait := cmd.Stdout, cmd.Run
			if !plain {
				wait = must(Start(t.Context(), cmd, must(Plan(cmd, config.Options{})))).Wait
			}
			if err := inTime(t, wait); !errors.Is(err, c.err) || out.String() != c.output || cmd.Stdout != stdout {
				t.Errorf("%s, plain %v: got %v and %d bytes", c.name, plain, err, out.Len())
			}
			if cmd.WaitDelay != 0 {
				kill(cmd) // its group is still there
			}
		}
	}
}
