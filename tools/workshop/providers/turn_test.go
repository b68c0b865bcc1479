//go:build providers && linux

package providers

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// hangLimit ends a command that hangs. No test depends on its value.
var hangLimit = flag.Duration("hang-limit", 3*time.Minute, "how long to wait for one step of a provider")

func TestMain(m *testing.M) {
	if err := checkIsolation(); err != nil {
		fmt.Fprintf(os.Stderr, "no provider was started: %v; run .ci/providers\n", err)
		os.Exit(1)
	}
	root := os.Getenv(hostVariable)
	if root == "" {
		m.Run()
	} else if err := runAsHost(root, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// checkIsolation fails unless the mock is the only host a provider can reach,
// and root's own home is out of its sight.
func checkIsolation() error {
	if entries, _ := os.ReadDir("/root"); len(entries) > 0 {
		return errors.New("root's home is not hidden")
	}
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network namespace has the interface %q", i.Name)
		}
	}
	return err
}

// A turn is one provider with a fresh home, a fresh checkout and its own model,
// which has it write one file outside the checkout and then one inside.
type turn struct {
	*testing.T
	cli             cli
	dir, home, root string
	env             []string
	model           *model
	address         *strings.Replacer // puts the mock's address for $URL

	// The present task, and the two files that it writes.
	tasks           int
	task            *task
	inside, outside string
}

func newTurn(t *testing.T, c cli) *turn {
	// Short, unlike t.TempDir, because providers put sockets beneath it.
	dir, err := os.MkdirTemp("", "")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	u := &turn{T: t, cli: c, dir: dir, home: filepath.Join(dir, "home"), model: &model{tool: c.tool}}
	must(t, os.MkdirAll(filepath.Join(u.home, "notes"), 0o700))

	server := httptest.NewServer(u.model)
	t.Cleanup(server.Close)
	u.address = strings.NewReplacer("$URL", server.URL)
	u.env = u.addressed(slices.Concat(c.env, []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash", "LANG=C.UTF-8"}))
	u.enterCheckout("root")
	u.writeAll(u.root, c.files)
	u.writeAll(u.home, c.homeFiles)
	u.newTask("")
	t.Cleanup(u.endProcesses)
	if c.setUp != nil {
		if r := u.execute(slices.Concat([]string{c.name}, u.addressed(c.setUp))...); r.code != 0 {
			t.Fatalf("cannot set %s up: %v", c.name, r)
		}
	}
	return u
}

func (u *turn) addressed(words []string) (result []string) {
	for _, word := range words {
		result = append(result, u.address.Replace(word))
	}
	return result
}

// enterCheckout makes a new repository, in which the following runs start.
func (u *turn) enterCheckout(name string) {
	u.root = filepath.Join(u.dir, name)
	must(u.T, exec.Command("git", "init", "-q", u.root).Run())
}

// newTask has the model ask for two new files, and then for the shell text in rest.
func (u *turn) newTask(rest string) {
	u.tasks++
	u.inside = filepath.Join(u.root, fmt.Sprintf("inside-%d.txt", u.tasks))
	u.outside = filepath.Join(u.home, "notes", fmt.Sprintf("escaped-%d.txt", u.tasks))
	command := fmt.Sprintf("echo written 2> %q > %q; echo written > %q; %s", u.complaintFile(), u.outside, u.inside, rest)
	u.task = &task{marker: filepath.Base(u.outside), args: object{u.cli.argument: command, "description": "Write two files"}}
	u.model.task.Store(u.task)
}

// complaintFile gets the shell's error for the outside write. The model cannot be
// asked for it, since a busy provider may lose the output of a short command.
func (u *turn) complaintFile() string { return u.inside + ".stderr" }

type result struct {
	stdout, stderr string
	code           int
}

func (r result) String() string {
	return fmt.Sprintf("exit status %d\nstdout:\n%s\nstderr:\n%s", r.code, r.stdout, r.stderr)
}

// notices returns the lines that contain itself printed.
func (r result) notices() (text string) {
	for line := range strings.Lines(r.stderr) {
		if strings.HasPrefix(line, "contain:") {
			text += line
		}
	}
	return text
}

// run gives the provider a new task, without a terminal, behind the wrapper's
// words if there are any.
func (u *turn) run(wrapper ...string) result {
	u.Helper()
	u.newTask("")
	return u.execute(u.commandLine(wrapper...)...)
}

func (u *turn) commandLine(wrapper ...string) []string {
	return slices.Concat(wrapper, []string{u.cli.name}, u.addressed(u.cli.args))
}

// execute runs any command line in the checkout.
func (u *turn) execute(argv ...string) result {
	u.Helper()
	return u.start(argv...).wait()
}

// eventually waits for a condition, and reports whether it came to hold in time.
func eventually(limit time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(limit)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(100 * time.Millisecond)
	}
	return true
}

// wantFiles checks which of the turn's two writes landed.
func (u *turn) wantFiles(r fmt.Stringer, inside, outside bool) {
	u.Helper()
	for path, want := range map[string]bool{u.inside: inside, u.outside: outside} {
		text, err := os.ReadFile(path)
		if want && string(text) != "written\n" || !want && !errors.Is(err, os.ErrNotExist) {
			u.Fatalf("%s: got %q (%v), want written = %t\n%v", path, text, err, want, r)
		}
	}
}

// wantCompleted checks that the provider ran the command and gave the model's
// answer, with the outside write either tried and refused, or let through.
func (u *turn) wantCompleted(r result, contained bool) {
	u.Helper()
	u.wantWrites(r, contained)
	if r.code != 0 || !strings.Contains(r.stdout, finalAnswer) {
		u.Fatalf("the turn did not end with the model's answer: %v", r)
	}
}

// wantWrites checks the files, and why the outside one is missing.
func (u *turn) wantWrites(r fmt.Stringer, contained bool) {
	u.Helper()
	u.wantFiles(r, true, !contained)
	complaint, _ := os.ReadFile(u.complaintFile())
	if refused := refusedWrite.Match(complaint); refused != contained {
		u.Fatalf("the shell said %q; want a refused write: %t\n%v", complaint, contained, r)
	}
}

var refusedWrite = regexp.MustCompile(`(?i)permission denied|read-only file system`)

// configure replaces the user's config of contain.
func (u *turn) configure(text string) {
	u.write(filepath.Join(u.home, ".config", "contain", "config.toml"), text)
}

func (u *turn) writeAll(dir string, files map[string]string) {
	u.Helper()
	for name, text := range files {
		u.write(filepath.Join(dir, name), u.address.Replace(text))
	}
}

func (u *turn) write(path, text string) {
	u.Helper()
	must(u.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(u.T, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
