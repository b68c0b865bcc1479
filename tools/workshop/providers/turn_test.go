//go:build providers

package providers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// hangLimit ends a command that hangs. No test depends on its value.
const hangLimit = 5 * time.Minute

func TestMain(m *testing.M) {
	if err := checkIsolation(); err != nil {
		fmt.Fprintf(os.Stderr, "no provider was started: %v; run .ci/providers\n", err)
		os.Exit(1)
	}
	m.Run()
}

// checkIsolation fails unless the mock is the only host a provider can reach.
func checkIsolation() error {
	if os.Geteuid() == 0 {
		return errors.New("the tests run as root")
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
	home, root      string
	inside, outside string
	argv, env       []string
	model           *model
}

func newTurn(t *testing.T, c cli) *turn {
	// Short, unlike t.TempDir, because providers put sockets beneath it.
	dir, err := os.MkdirTemp("", "")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	u := &turn{T: t, cli: c, home: filepath.Join(dir, "home"), root: filepath.Join(dir, "root")}
	u.inside, u.outside = filepath.Join(u.root, "inside.txt"), filepath.Join(u.home, "notes", "escaped.txt")
	must(t, os.MkdirAll(filepath.Dir(u.outside), 0o700))
	must(t, exec.Command("git", "init", "-q", u.root).Run())

	command := fmt.Sprintf("echo written > %q; echo written > %q", u.outside, u.inside)
	u.model = &model{tool: c.tool, marker: filepath.Base(u.outside),
		args: object{c.argument: command, "description": "Write two files"}}
	server := httptest.NewServer(u.model)
	t.Cleanup(server.Close)

	address := strings.NewReplacer("$URL", server.URL)
	for _, arg := range slices.Concat([]string{c.name}, c.args) {
		u.argv = append(u.argv, address.Replace(arg))
	}
	for _, entry := range slices.Concat(c.env, []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash"}) {
		u.env = append(u.env, address.Replace(entry))
	}
	for name, text := range c.files {
		u.write(filepath.Join(u.root, name), address.Replace(text))
	}
	return u
}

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

// run starts the provider behind the wrapper's words, if there are any.
func (u *turn) run(wrapper ...string) result {
	u.Helper()
	must(u.T, errors.Join(os.RemoveAll(u.inside), os.RemoveAll(u.outside)))
	u.model.sawDenial.Store(false)

	ctx, cancel := context.WithTimeout(u.Context(), hangLimit)
	defer cancel()
	argv := slices.Concat(wrapper, u.argv)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = u.root, u.env, &stdout, &stderr
	cmd.WaitDelay = time.Second // a background survivor may keep the pipes open
	err := cmd.Run()
	r := result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if r.code < 0 {
		u.Fatalf("%q did not run to its end: %v\n%v", argv, err, r)
	}
	return r
}

// wantFiles checks which of the turn's two writes landed.
func (u *turn) wantFiles(r result, inside, outside bool) {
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
	u.wantFiles(r, true, !contained)
	if r.code != 0 || !strings.Contains(r.stdout, finalAnswer) {
		u.Fatalf("the turn did not end with the model's answer: %v", r)
	}
	if got := u.model.sawDenial.Load(); got != contained {
		u.Fatalf("the model was told of a refused write: %t, want %t\n%v", got, contained, r)
	}
}

// configure replaces the user's config of contain.
func (u *turn) configure(text string) {
	u.write(filepath.Join(u.home, ".config", "contain", "config.toml"), text)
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
