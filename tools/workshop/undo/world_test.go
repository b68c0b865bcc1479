//go:build undo && linux

package undo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	nobody    = 65534
	hangLimit = 2 * time.Minute
)

// A world is one test's directories: home, app (the checkout), out and tmp.
// Scripts know them as $HOME, $APP, $OUT and $TMPDIR, and their parent as $TOP.
type world struct {
	*testing.T
	top, cwd string
	env      []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	// Not t.TempDir: only root could enter it, and its name would put the test's words in the output.
	parent := os.TempDir()
	if parent == "/tmp" {
		parent = "/var/tmp"
	}
	top, err := os.MkdirTemp(parent, "")
	w := &world{T: t, top: top, cwd: top}
	w.must(err)
	t.Cleanup(func() { w.must(os.RemoveAll(top)) })
	w.give(top)
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C",
		"TOP=" + top, "APP=" + top + "/app", "OUT=" + top + "/out", "TMPDIR=" + top + "/tmp",
		"HOME=" + top + "/home", "XDG_STATE_HOME=" + top + "/home/.local/state",
		"XDG_CONFIG_HOME=" + top + "/home/.config", "XDG_CACHE_HOME=" + top + "/home/.cache",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
		"JJ_USER=test", "JJ_EMAIL=test@example.invalid",
	}
	w.sh(`mkdir home app out tmp`)
	return w.in("app")
}

// newRepository makes a world whose checkout has two commits and an untracked file, notes.
func newRepository(t *testing.T) *world {
	w := newWorld(t)
	w.sh(initRepository)
	return w
}

const initRepository = `
	git init -q -b main
	echo zero >README; git add README; git commit -qm first
	echo one >README; git commit -qam second
	echo 'the only copy' >notes
`

// in returns the same world, with another working directory under the top.
func (w *world) in(dir string) *world {
	moved := *w
	moved.cwd = filepath.Join(w.top, dir)
	return &moved
}

// with returns the same world, with more variables.
func (w *world) with(variables ...string) *world {
	changed := *w
	changed.env = slices.Concat(w.env, variables)
	return &changed
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.cwd, name)
}

func (w *world) out() string   { return w.top + "/out" }
func (w *world) home() string  { return w.top + "/home" }
func (w *world) store() string { return w.home() + "/.local/state/contain/checkpoints" }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("set-up: %v", err)
	}
}

// give hands a file to the user that commands run as.
func (w *world) give(path string) {
	if os.Geteuid() == 0 {
		w.must(os.Chown(path, nobody, nobody))
	}
}

func (w *world) skip(why string) {
	w.Helper()
	if os.Getenv("CI") != "" {
		w.Fatalf("set-up: CI may not skip: %s", why)
	}
	w.Skip(why)
}

func (w *world) need(programs ...string) {
	w.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			w.skip(program + " is not installed")
		}
	}
}

func (w *world) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.cwd, w.env, 10*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it has no terminal
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

type result struct {
	argv           []string
	status         int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("%q exited with %d:\n%.2000s%.2000s", r.argv, r.status, r.stdout, r.stderr)
}

func (w *world) run(argv ...string) result {
	w.Helper()
	var stdout, stderr strings.Builder
	cmd := w.command(argv...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.must(err)
	}
	return result{argv, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// try runs a script outside any boundary.
func (w *world) try(script string) result {
	w.Helper()
	return w.run("sh", "-ec", script)
}

// sh is try for a script that sets the scene. It returns the output.
func (w *world) sh(script string) string {
	w.Helper()
	r := w.try(script)
	if r.status != 0 {
		w.Fatalf("set-up: %v", r)
	}
	return strings.TrimSpace(r.stdout)
}

// expectOutput runs a script that must succeed and print want.
func (w *world) expectOutput(script, want string) {
	w.Helper()
	if r := w.try(script); r.status != 0 || strings.TrimSpace(r.stdout) != want {
		w.Errorf("want %q, but %v", want, r)
	}
}

// A process is a program that goes on until its input is closed.
type process struct {
	w      *world
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Scanner
	stderr strings.Builder
}

func (w *world) start(argv ...string) *process {
	w.Helper()
	p := &process{w: w, cmd: w.command(argv...)}
	p.cmd.Stderr = &p.stderr
	var err error
	p.input, err = p.cmd.StdinPipe()
	w.must(err)
	output, err := p.cmd.StdoutPipe()
	w.must(err)
	p.output = bufio.NewScanner(output)
	w.must(p.cmd.Start())
	w.Cleanup(func() { _ = p.stop() })
	return p
}

// awaitReady returns the lines that the process prints before the line "ready".
func (p *process) awaitReady() string {
	p.w.Helper()
	var lines []string
	for p.output.Scan() {
		if p.output.Text() == "ready" {
			return strings.Join(lines, "\n")
		}
		lines = append(lines, p.output.Text())
	}
	err := p.stop()
	p.w.Fatalf("%q ended early: %v\n%s", p.cmd.Args, err, &p.stderr)
	return ""
}

func (p *process) stop() error {
	p.input.Close()
	return p.cmd.Wait()
}
