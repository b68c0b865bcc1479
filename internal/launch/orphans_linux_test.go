package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/config"
	"golang.org/x/sys/unix"
)

func init() { roles["agent"], roles["host"] = actAsAgent, actAsHost }

// actAsAgent hides from the ptrace check as ssh-agent does.
func actAsAgent([]string) {
	must(0, unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	fmt.Println("ready")
	time.Sleep(time.Hour)
}

func TestANonDumpableOrphanIsEndedWhereTheRunHasAnotherMark(t *testing.T) {
	inOwnPIDSpace(t, func(t *testing.T) {
		root := newRoot(t)
		for _, o := range []config.Options{{IsolateSignals: core.ModeRequire}, {Namespaces: core.ModeRequire}} {
			cmd := exec.Command("/bin/sh", "-c", `(setsid "$0" --role agent &); echo ready; exec sleep 600`, must(os.Executable()))
			output, inherited, err := os.Pipe()
			must(0, err)
			cmd.Stdout = inherited
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			o.ContainmentRoot = root
			started, err := Start(ctx, cmd, must(Plan(cmd, o)))
			if errors.Is(err, core.ErrContainmentUnavailable) && os.Getenv("CI") != "true" {
				t.Skip(err)
			}
			must(0, errors.Join(err, inherited.Close()))
			lines := bufio.NewReader(output)
			expectLine(t, lines, "ready") // one says that it is hidden, the other that it is an orphan
			expectLine(t, lines, "ready")
			cancel()
			_ = inTime(t, started.Wait)
			if err := inTime(t, func() error { _, err := io.ReadAll(output); return err }); err != nil {
				t.Errorf("%+v: the agent is still there", o)
			}
		}
	})
}

// actAsHost starts a script and exits. The arguments are the root, the mode of
// the namespaces and the script.
func actAsHost(args []string) {
	cmd := exec.Command("/bin/sh", "-c", args[2])
	cmd.Dir, cmd.Stdin, cmd.Stdout = args[0], os.Stdin, os.Stdout
	s := config.Options{ContainmentRoot: args[0], Namespaces: core.Mode(args[1])}
	must(Start(context.Background(), cmd, must(Plan(cmd, s))))
}

func TestWithNamespacesARunWorksAndStaysContainedAfterItsHost(t *testing.T) {
	needContainment(t)
	root, outside := newRoot(t), newRoot(t)
	host := role("host", root, string(core.ModeRequire), `read outside; touch f "$outside/f"; chmod 600 f; echo $?`)
	input, feed, err := os.Pipe()
	output, inherited, err2 := os.Pipe()
	must(0, errors.Join(err, err2))
	defer feed.Close()
	host.Stdin, host.Stdout = input, inherited
	if err := host.Run(); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this machine gives no namespaces")
	}
	must(0, inherited.Close())
	must(fmt.Fprintln(feed, outside))
	expectLine(t, bufio.NewReader(output), "0")
	if len(must(os.ReadDir(outside))) > 0 || must(os.Stat(root+"/f")).Mode() != 0o600 {
		t.Error("the run wrote outside, or could not change its own file")
	}
}
