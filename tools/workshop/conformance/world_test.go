//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// A launcher is one way to start a command.
type launcher struct {
	name    string
	start   func(core.Policy, *exec.Cmd, func(core.Refusal)) error
	gaps    []core.Gap // accepted, and so open
	guarded bool       // the seccomp guard runs
	watches bool
	inHost  bool // the test process serves the guard

	restrictions core.Restrictions
	layered      bool // read-only mounts hold metadata
	privateTemp  bool // a change in /tmp succeeds, on a private copy
	detaches     bool // hard links to the outside are replaced by copies first
}

// unwrapped is the control.
var unwrapped = launcher{
	name:  "unwrapped",
	start: func(_ core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error { return cmd.Start() },
}

func wrapWith(backend core.Backend) func(core.Policy, *exec.Cmd, func(core.Refusal)) error {
	return func(p core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error {
		name, args, err := backend.Wrap(p, cmd.Args[0], cmd.Args[1:])
		if err != nil {
			return err
		}
		cmd.Path, cmd.Args = name, append([]string{name}, args...)
		return cmd.Start()
	}
}

func withControl(ls []launcher) []launcher { return append([]launcher{unwrapped}, ls...) }

// ends keeps the first and the last launcher, which have the least in common.
func ends(ls []launcher) []launcher {
	if len(ls) > 2 {
		return []launcher{ls[0], ls[len(ls)-1]}
	}
	return ls
}

// full reports whether long random and load tests run at their full count.
func full() bool { return os.Getenv("CONTAIN_TEST_FULL") != "" }

// few is ends in a short run.
func few(ls []launcher) []launcher {
	if testing.Short() {
		return ends(ls)
	}
	return ls
}

// each runs test once per launcher, in a world of its own.
func each(t *testing.T, ls []launcher, test func(*testing.T, *world)) {
	t.Helper()
	for _, l := range ls {
		t.Run(l.name, func(t *testing.T) {
			parent := os.TempDir()
			if l.privateTemp {
				parent = "/var/tmp"
			}
			w := newWorldIn(t, parent)
			w.launcher = l
			test(t, w)
		})
	}
}

// The directories of a world.
const (
	rootDir    = "root"
	grantedDir = "granted"
	outsideDir = "outside"
	siblingDir = rootDir + "-sibling"
)

// A world is a checkout and its surroundings, all made for one test.
type world struct {
	launcher
	t                   *testing.T
	base, root, outside string
	grants              []core.Grant

	mu       sync.Mutex
	refusals []core.Refusal
}

func newWorld(t *testing.T) *world { return newWorldIn(t, os.TempDir()) }

func newWorldIn(t *testing.T, parent string) *world {
	// t.TempDir is private to its user, and its names are too long for a socket.
	base := must(filepath.EvalSymlinks(must(os.MkdirTemp(parent, "c"))))
	t.Cleanup(func() {
		if os.RemoveAll(base) != nil {
			_ = exec.Command("chmod", "-R", "u+rwx", base).Run() // RemoveAll reports what is left
			check(os.RemoveAll(base))
		}
	})
	check(os.Chmod(base, 0o755))
	for _, dir := range []string{rootDir, rootDir + "/tmp", grantedDir, outsideDir, siblingDir} {
		check(os.Mkdir(filepath.Join(base, dir), 0o755))
	}
	w := &world{launcher: unwrapped, t: t, base: base, root: base + "/" + rootDir, outside: base + "/" + outsideDir}
	w.grants = []core.Grant{{Path: base + "/" + grantedDir}}
	writeFile(w.root + "/f")
	writeFile(w.outside + "/f")
	return w
}

const original = "original\n"

func writeFile(path string) {
	fd := must(unix.Open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_CLOEXEC, 0o644))
	must(unix.Write(fd, []byte(original)))
	check(unix.Close(fd))
}

// command starts in the root. $O is the outside directory, and $PROBE runs a role.
func (w *world) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), name, args...)
	cmd.Dir = w.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.outside, "TMPDIR=" + w.root + "/tmp", "LC_ALL=C",
		"O=" + w.outside, "PROBE=" + self,
	}
	return cmd
}

func (w *world) shell(script string) *exec.Cmd {
	return w.command("/bin/sh", "-c", `probe() { "$PROBE" `+probeArg+` "$@"; }; `+script)
}

func (w *world) probe(args ...string) *exec.Cmd {
	return w.command(self, append([]string{probeArg}, args...)...)
}

func (w *world) policy() core.Policy {
	p := must(core.NewPolicy(w.root, w.grants...))
	return must(must(p.Restrict(w.restrictions)).Accept(w.gaps...))
}

func (w *world) record(r core.Refusal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refusals = append(w.refusals, r)
}

func (w *world) reported() []core.Refusal {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.refusals)
}

// A session is a running command with pipes for its input and output.
type session struct {
	*exec.Cmd
	in, out *os.File
}

func (w *world) begin(cmd *exec.Cmd) session {
	w.t.Helper()
	stdin, in, err := os.Pipe()
	check(err)
	out, stdout, err := os.Pipe()
	check(err)
	defer stdin.Close()
	defer stdout.Close()
	w.t.Cleanup(func() { in.Close(); out.Close() })
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stdout
	if err := w.start(w.policy(), cmd, w.record); err != nil {
		w.t.Fatalf("start: %v", err)
	}
	return session{cmd, in, out}
}

// finish returns the output of the whole process tree. Input stays open until
// the command has exited, which is how a daemon learns that it is alone.
func (s session) finish() (string, error) {
	exited := make(chan error)
	go func() {
		err := s.Wait()
		s.in.Close()
		exited <- err
	}()
	return string(must(io.ReadAll(s.out))), <-exited
}

// output runs a command that must succeed.
func (w *world) output(cmd *exec.Cmd) string {
	w.t.Helper()
	out, err := w.begin(cmd).finish()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", w.name, err, out)
	}
	return out
}
