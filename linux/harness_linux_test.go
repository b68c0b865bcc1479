package linux

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// roles are the programs that this test binary plays, given "--role NAME ARG...".
var roles = map[string]func(args []string){
	"describe": describe, "signals": printSignals, "die": dieBy, "shell": actAsShell, "host": actAsHost,
	"supervisor": actAsSupervisor, "stall": stallInTheGuard, "attributes": startWithAttributes,
}

func TestMain(m *testing.M) {
	if handled, err := MaybeRunHelper(os.Args); handled {
		fmt.Fprintln(os.Stderr, "contain:", err)
		os.Exit(core.ExitCode(err))
	}
	if len(os.Args) > 2 && os.Args[1] == "--role" {
		roles[os.Args[2]](os.Args[3:])
		return
	}
	unix.Umask(0o022)
	// A file that the tests inherit, such as a lock, would keep the guard on under the layer.
	_ = unix.CloseRange(3, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC)
	os.Exit(m.Run())
}

func role(name string, args ...string) []string {
	return slices.Concat([]string{self(), "--role", name}, args)
}

func self() string { return must(os.Executable()) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a root, and a directory beside it.
type site struct{ root, outside string }

func newSite(t *testing.T) site {
	return site{must(filepath.EvalSymlinks(t.TempDir())), must(filepath.EvalSymlinks(t.TempDir()))}
}

// A mode is a way to run a command line.
type mode string

const (
	bare       mode = "bare"
	guarded    mode = "guarded"
	unguarded  mode = "unguarded"
	hosted     mode = "hosted"     // through Start, in a process of its own
	supervised mode = "supervised" // through Supervise
	watched    mode = "watched"    // the same, with OnRefusal

	layered     mode = "layered"      // as guarded, under the namespace layer
	layeredHost mode = "layered host" // as hosted, under the layer
)

func (s site) policy(m mode) core.Policy {
	p := must(core.NewPolicy(s.root))
	if m == layered {
		return must(p.Restrict(withLayer))
	}
	if m == unguarded {
		return must(p.Accept(core.GapMetadata, core.GapTruncate))
	}
	return p
}

func (s site) argv(m mode, argv ...string) []string {
	switch m {
	case bare:
		return argv
	case hosted:
		return role("host", append([]string{s.root}, argv...)...)
	case layeredHost:
		return role("layered host", append([]string{s.root}, argv...)...)
	case supervised, watched:
		return role("supervisor", append([]string{string(m), s.root}, argv...)...)
	}
	name, args, err := Backend{}.Wrap(s.policy(m), argv[0], argv[1:])
	return must(slices.Concat([]string{name}, args), err)
}

func (s site) command(m mode, argv ...string) *exec.Cmd {
	argv = s.argv(m, argv...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.root
	return cmd
}

// inEveryMode runs f with the bare kernel as the control.
func inEveryMode(t *testing.T, f func(*testing.T, site, mode)) {
	for _, m := range []mode{bare, guarded, unguarded, layered} {
		t.Run(string(m), func(t *testing.T) {
			needMode(t, m)
			f(t, newSite(t), m)
		})
	}
}

func status(cmd *exec.Cmd) syscall.WaitStatus { return cmd.ProcessState.Sys().(syscall.WaitStatus) }

// failure runs cmd and returns its exit code and standard error.
func failure(cmd *exec.Cmd) (int, string) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode(), stderr.String()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// patience only keeps a broken test from hanging. It allows for emulation.
const patience = time.Minute

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A transcript is the lines that a running program prints.
type transcript struct {
	t     *testing.T
	lines chan string
}

func listen(t *testing.T, r io.Reader) transcript {
	lines := make(chan string, 100)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return transcript{t, lines}
}

// next returns the next line, or "" at the end.
func (tr transcript) next() string {
	tr.t.Helper()
	select {
	case line := <-tr.lines:
		return line
	case <-time.After(patience):
		tr.t.Fatal("gave up waiting for output")
		return ""
	}
}

func (tr transcript) expect(want string) {
	tr.t.Helper()
	if got := tr.next(); got != want {
		tr.t.Fatalf("got %q, want %q", got, want)
	}
}

// converse starts cmd, and kills it when the test ends.
func converse(t *testing.T, cmd *exec.Cmd) transcript {
	r, w, err := os.Pipe()
	check(t, err)
	cmd.Stdout = w
	check(t, cmd.Start())
	check(t, w.Close())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = r.Close()
	})
	return listen(t, r)
}

// state returns the letter that ps would show, or "" for no such process.
func state(pid int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ""
	}
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[0]
}

func gone(pid int) bool { return state(pid) == "" || state(pid) == "Z" }

// times picks a count: the full one only under CONTAIN_TEST_FULL.
func times(full, small int) int {
	if os.Getenv("CONTAIN_TEST_FULL") == "" {
		return small
	}
	return full
}
