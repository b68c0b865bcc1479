//go:build linux || darwin

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/ralphint/contain"
)

// programs are what this test binary acts as, under these names in PATH.
var programs = map[string]func(){"contain": main}

func TestMain(m *testing.M) {
	if handled, err := ralphint.MaybeRunHelper(os.Args); handled {
		panic(err)
	}
	testscript.Main(m, programs)
}

func needContainment(t *testing.T) {
	t.Helper()
	if !contain.Available() {
		skip(t, "this machine cannot contain a command")
	}
}

// skip fails instead where CI is meant to prove everything.
func skip(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// A world is a checkout, a home, and an outside directory with a file f.
type world struct{ root, home, out string }

func newWorld(dir string) (world, error) {
	dir, err := filepath.EvalSymlinks(dir)
	w := world{dir + "/root", dir + "/home", dir + "/out"}
	return w, errors.Join(err, os.MkdirAll(w.root, 0o755), os.MkdirAll(w.home, 0o755), os.MkdirAll(w.out, 0o755),
		os.WriteFile(w.out+"/f", []byte("a\n"), 0o644))
}

func (w world) env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "ROOT=" + w.root, "O=" + w.out, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// dirOutsideTmp is t.TempDir for worlds that a private /tmp must not cover: there
// a write outside the root seems to succeed.
func dirOutsideTmp(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/var/tmp", "contain-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := fspath.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// TestScripts starts each script in $ROOT, with $HOME and $O/f beside it.
func TestScripts(t *testing.T) {
	needContainment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		WorkdirRoot:         dirOutsideTmp(t),
		RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			w, err := newWorld(e.WorkDir)
			e.Vars, e.Cd = append(e.Vars, w.env()...), w.root
			if home, err := os.UserHomeDir(); err == nil && os.Getenv("RUSTUP_HOME") == "" {
				e.Setenv("RUSTUP_HOME", home+"/.rustup") // only read, by cargo's launcher
			} else {
				e.Setenv("RUSTUP_HOME", os.Getenv("RUSTUP_HOME"))
			}
			return err
		},
		Condition: func(name string) (bool, error) {
			if name == "full" {
				return os.Getenv("CONTAIN_TEST_FULL") != "", nil
			}
			if name != "namespaces" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			plan, err := ralphint.NewPlan(&exec.Cmd{}, ralphint.Options{ContainmentRoot: t.TempDir(), Namespaces: core.ModeRequire})
			if err != nil {
				return false, err
			}
			_, unavailable := plan.Probe()
			return unavailable == nil && runtime.GOOS == "linux", nil // macOS ignores the option
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N COMMAND...: exec, expecting that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got, exit := 0, new(exec.ExitError)
				if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
					got = exit.ExitCode()
				} else {
					ts.Check(err)
				}
				if strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
			// holds FILE LINE: the file is exactly that line.
			"holds": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := ts.ReadFile(args[0]); got != args[1]+"\n" {
					ts.Fatalf("%s holds %q, want %q", args[0], got, args[1])
				}
			},
		},
	})
}
