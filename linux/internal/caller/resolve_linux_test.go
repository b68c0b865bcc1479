package caller_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// maze is a tree of directories and links, of which only "in" is in scope.
type maze struct {
	top   string
	start int
	scope guard.Scope
	steps []string
}

func newMaze(t testing.TB) *maze {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	for _, dir := range []string{"in/d", "in (deleted)", "in2/d"} {
		must(os.MkdirAll(filepath.Join(top, dir), 0o755))
		must(os.WriteFile(filepath.Join(top, dir, "f"), nil, 0o644))
	}
	start, err := unix.Open(top+"/in", unix.O_PATH|unix.O_CLOEXEC, 0)
	must(err)
	m := &maze{top: top, start: start, scope: guard.Scope{FDs: []int{start}},
		steps: []string{"", ".", "..", "..", "d", "d", "f", "in", "in2", "in (deleted)", "none", top, caller.OwnLink(start)}}
	t.Cleanup(m.scope.Close)
	for link, text := range map[string]string{
		"up": "..", "out": top + "/in2", "file": "d/f", "slashed": "d/f/", "dangling": "none", "loop": "loop",
		"magic": caller.OwnLink(start), "chain": "up/in/file", "rooted": fmt.Sprintf("/proc/thread-self/root%s/in", top),
	} {
		must(os.Symlink(text, filepath.Join(top, "in", link)))
		m.steps = append(m.steps, link)
	}
	slices.Sort(m.steps)
	return m
}

// check compares the guard's resolver with the kernel's. This process is the caller.
func (m *maze) check(t *testing.T, path string, follow bool) {
	flags := unix.O_PATH | unix.O_CLOEXEC
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	inspector := caller.NewInspector()
	defer inspector.Close()
	c := inspector.Open(os.Getpid(), seccomp.Args{})
	defer c.Close()
	want, wantErr := c.Keep(unix.Openat(m.start, path, flags, 0))
	for _, resolve := range []func(caller.Name) (caller.Location, error){c.Pin, c.Walk} {
		got, err := resolve(caller.Name{DirFD: m.start, Path: path, Follow: follow})
		if err == nil && got.File < 0 {
			err = unix.ENOENT
		}
		if !errors.Is(err, wantErr) {
			t.Fatalf("%q, follow %v: got %v, and the kernel %v", path, follow, err, wantErr)
		}
		if err != nil {
			continue
		}
		actual := c.PathOf(want)
		if strings.HasPrefix(actual, "/proc/") {
			continue // thread-self depends on which thread ran the control
		}
		if !caller.InfoOf(got.File).SameFile(caller.InfoOf(want)) {
			t.Fatalf("%q, follow %v: got %q, and the kernel %q", path, follow, c.PathOf(got.File), actual)
		}
		if inside := strings.HasPrefix(actual+"/", m.top+"/in/"); m.scope.Holds(c, got) != inside {
			t.Fatalf("%q leads to %q, but Holds says %v", path, actual, !inside)
		}
	}
}

func (m *maze) path(choices []byte) string {
	parts := make([]string, len(choices))
	for i, choice := range choices {
		parts[i] = m.steps[int(choice)%len(m.steps)]
	}
	return strings.Join(parts, "/")
}

func TestResolverAgreesWithTheKernel(t *testing.T) {
	m := newMaze(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		choices := make([]byte, 1+random.IntN(5))
		for i := range choices {
			choices[i] = byte(random.Uint32())
		}
		m.check(t, m.path(choices), random.IntN(2) == 0)
	}
}

// FuzzResolver only looks paths up, and changes nothing.
func FuzzResolver(f *testing.F) {
	m := newMaze(f)
	f.Add([]byte{2, 7, 4}, "f", true)
	f.Add([]byte{12}, "../in2/./d//", false)
	f.Add([]byte{4}, strings.Repeat("n", 300), true)
	f.Fuzz(func(t *testing.T, choices []byte, tail string, follow bool) {
		path := m.path(choices) + "/" + tail
		if len(path) >= unix.PathMax || strings.ContainsRune(path, 0) || strings.Contains(tail, "proc") || strings.Contains(tail, "dev") {
			return // ReadName lets no such path in; the rest of /proc changes as it is read
		}
		m.check(t, path, follow)
	})
}
