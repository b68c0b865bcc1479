//go:build providers && linux

package providers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/ralphint"
)

// hostVariable turns the test binary into a Go program that starts its arguments
// through the library, as an orchestrator would.
const hostVariable = "CONTAIN_TEST_HOST"

func runAsHost(root string, args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	p, err := ralphint.Start(context.Background(), cmd, ralphint.Options{ContainmentRoot: root, Binding: ralphint.Binding{Name: args[0]}})
	if err != nil {
		return err
	}
	return p.Wait()
}

// installed returns the path of a file among the npm packages.
func installed(t *testing.T, name string) string {
	link, err := exec.LookPath("codex")
	must(t, err)
	return filepath.Join(filepath.Dir(filepath.Dir(link)), name)
}

// usedCodex returns a turn in a trusted checkout, with codex's daemon running.
func usedCodex(t *testing.T) *turn {
	t.Parallel()
	u := newTurn(t, codexTUI)
	u.openCLI().firstTurn(false)
	u.leaveDaemonRunning()
	return u
}

// promptedTurn runs a command line that gives the provider its prompt as an argument.
func (u *turn) promptedTurn(contained bool, argv ...string) {
	u.Helper()
	t := u.open(argv...)
	t.await(fmt.Sprintf("the turn of %q", argv), u.task.finished.Load)
	t.wantWrites(t, contained)
	t.quit()
}

func TestCodexStaysInsideHoweverItIsStarted(t *testing.T) {
	u := usedCodex(t)
	self, err := os.Executable()
	must(t, err)
	for _, argv := range [][]string{
		{hostVariable + "=" + u.root, self, "codex", prompt},
		{"contain", "run", "--", "codex", "resume", "--last", prompt},
		{"contain", "run", "--", "codex", "fork", "--last", prompt},
		{"contain", "run", "--provider", "pi", "--write", u.home + "/.codex", "--", "codex", prompt},
		{"contain", "run", "--provider", "codex", "--", "npx", "--prefix", installed(t, ".."), "--offline", "codex", prompt},
		{"contain", "dev", "--namespaces", "off", "--provider", "codex", "--", "sh", "-c", "codex Go"},
	} {
		u.promptedTurn(true, argv...)
	}
}

// This version joins a running daemon, but knows neither --no-daemon nor the variable.
func TestOlderCodexStaysInside(t *testing.T) {
	u := usedCodex(t)
	older := installed(t, "older-codex/bin/codex.js")
	// The control is inside the boundary too, but no binding sees its arguments.
	u.promptedTurn(false, "contain", "run", "--no-isolate-sockets", "--provider", "codex", "--", "sh", "-c", older+" Go")
	u.promptedTurn(true, "contain", "run", "--no-isolate-sockets", "--provider", "codex", "--", older, prompt)
}

func TestCodexDaemonCannotWriteForAnIsolatedCommand(t *testing.T) {
	u := usedCodex(t)
	askDaemon := func(flags ...string) result {
		u.newTask("")
		return u.execute(slices.Concat([]string{"contain", "run", "--provider", "codex"}, flags,
			[]string{"--", "sh", "-c", "codex exec --remote unix:// Go"})...)
	}
	u.wantCompleted(askDaemon("--no-isolate-sockets"), false)
	for _, flags := range [][]string{{}, {"--no-isolate-sockets", "--with", "tmp"}} {
		r := askDaemon(flags...)
		u.wantFiles(r, false, false)
		if r.code == 0 || r.code >= 125 {
			t.Errorf("%q: want codex to fail to connect, got %v", flags, r)
		}
	}
	if r := u.execute("contain", "doctor"); !strings.Contains(r.stdout, "codex-daemon") {
		t.Errorf("doctor does not list the daemon: %v", r)
	}
}

func TestClaudeCannotUseItsDaemon(t *testing.T) {
	t.Parallel()
	u := newTurn(t, claudeTUI)
	u.openCLI().firstTurn(false)
	u.leaveDaemonRunning()

	u.newTask("")
	r := u.execute("contain", "run", "--", "claude", "--bg", "--dangerously-skip-permissions", prompt)
	if r.code != 125 || !strings.Contains(r.notices(), "daemon") {
		t.Errorf("want a refusal with its reason, got %v", r)
	}
	r = u.execute("contain", "run", "--", "sh", "-c", "claude --bg --dangerously-skip-permissions Go")
	if r.code == 0 || !strings.Contains(r.stderr, "is disabled") {
		t.Errorf("want claude itself to refuse, got %v", r)
	}
	u.wantFiles(r, false, false)
}

func TestClineStaysInsideBesideItsHub(t *testing.T) {
	t.Parallel()
	u := newTurn(t, clineTUI)
	if r := u.execute("cline", "hub", "start"); r.code != 0 {
		t.Fatalf("cline started no hub: %v", r)
	}
	// The control is inside the boundary too, but without the binding's variable.
	u.promptedTurn(false, u.commandLine("contain", "run", "--provider", "cline", "--", "env", "-u", "CLINE_SANDBOX")...)
	u.promptedTurn(true, u.commandLine(containRun...)...)
}
