//go:build linux || darwin

package launch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/core"

	"github.com/contain/contain/internal/plan"
)

// roles are the programs that this test binary plays, given "--role NAME ARG...".
var roles = map[string]func(args []string){"supervisor": actAsSupervisor}

func TestMain(m *testing.M) {
	if handled, err := MaybeRunHelper(os.Args); handled {
		fmt.Fprintln(os.Stderr, "contain:", err)
		os.Exit(core.ExitCode(err))
	}
	if len(os.Args) > 2 && os.Args[1] == "--role" {
		roles[os.Args[2]](os.Args[3:])
		return
	}
	syscall.Umask(0o022) // other users run files that the tests make
	m.Run()
}

func role(name string, args ...string) *exec.Cmd {
	return exec.Command(must(os.Executable()), append([]string{"--role", name}, args...)...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// patience only keeps a broken test from hanging.
const patience = time.Minute

func needContainment(t *testing.T) {
	if !plan.Available() && os.Getenv("CI") != "true" {
		t.Skip("this machine cannot contain a command")
	}
}

// times picks a count: the full one only under CONTAIN_TEST_FULL.
func times(full, small int) int {
	if os.Getenv("CONTAIN_TEST_FULL") == "" {
		return small
	}
	return full
}

// inParallel calls f with 0 to n-1, from eight goroutines, until the test fails.
func inParallel(t *testing.T, n int, f func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && !t.Failed(); i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	workers.Wait()
}

// inTime returns what wait does, and fails the test if that hangs.
func inTime(t *testing.T, wait func() error) error {
	t.Helper()
	result := make(chan error, 1)
	go func() { result <- wait() }()
	select {
	case err := <-result:
		return err
	case <-time.After(patience):
		t.Error("gave up waiting")
		return errors.New("still waiting")
	}
}

func expectLine(t *testing.T, r *bufio.Reader, want string) {
	t.Helper()
	var got string
	err := inTime(t, func() (err error) {
		got, err = r.ReadString('\n')
		return err
	})
	if err != nil || strings.TrimSpace(got) != want {
		t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

// An output collects what a command prints. It is no file, so it needs a pipe.
type output struct {
	text  strings.Builder
	ready chan struct{} // closed once the command has printed "ready"

	untilReady string // the text at that moment, which is safe to read while the command runs
}

func newOutput() *output { return &output{ready: make(chan struct{})} }

func (o *output) Write(p []byte) (int, error) {
	wasReady := strings.Contains(o.text.String(), "ready\n")
	o.text.Write(p)
	if !wasReady && strings.Contains(o.text.String(), "ready\n") {
		o.untilReady = o.text.String()
		close(o.ready)
	}
	return len(p), nil
}

func (o *output) awaitReady(t *testing.T) {
	t.Helper()
	select {
	case <-o.ready:
	case <-time.After(patience):
		t.Fatal("the command did not get ready")
	}
}

// endlessInput returns a reader that blocks until the test ends.
func endlessInput(t *testing.T) io.Reader {
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	return r
}

// scratchLeft returns the temp directories of runs in root.
func scratchLeft(root string) []string {
	return must(filepath.Glob(root + "/.contain/??????"))
}

func newRoot(t *testing.T) string { return must(filepath.EvalSymlinks(t.TempDir())) }
