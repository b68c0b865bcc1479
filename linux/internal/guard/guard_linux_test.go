//go:build amd64 || arm64

package guard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

const oldMode, newMode = 0o600, 0o400

// newFile makes a file in a directory of its own.
func newFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, nil, oldMode); err != nil {
		t.Fatal(err)
	}
	return path
}

func pin(t *testing.T, path string) int {
	t.Helper()
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	return fd
}

func changed(t *testing.T, path string) bool {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return info.Mode() != oldMode
}

// chmodUnder calls chmod from a thread that has g's filter, and no Landlock rules.
func chmodUnder(g *Guard, path string) <-chan error {
	result := make(chan error, 1)
	thread.Go(func() {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			result <- err
			return
		}
		listener, errno := seccomp.NewFilter(g.Traps).Install()
		if errno != 0 {
			result <- fmt.Errorf("cannot install the filter: %s", errno.Error())
			return
		}
		if g.Traps.NeedsListener() {
			go func() {
				g.Serve(listener)
				_ = unix.Close(int(listener))
			}()
		}
		result <- unix.Chmod(path, newMode)
	})
	return result
}

// With Metadata and WatchMetadata together, chmod has a rule of each kind.
func TestWatchingACallNeverChangesItsVerdict(t *testing.T) {
	for _, others := range []seccomp.Traps{seccomp.Mounts, seccomp.Watch, seccomp.WatchMetadata, seccomp.Watched | seccomp.Mounts} {
		for _, guarded := range []seccomp.Traps{0, seccomp.Metadata} {
			outside := newFile(t)
			g := &Guard{Traps: guarded | others, OnRefusal: func(core.Refusal) {}}
			err := <-chmodUnder(g, outside)
			g.Close()

			var want error
			if guarded != 0 {
				want = unix.EACCES
			}
			if !errors.Is(err, want) || changed(t, outside) != (want == nil) {
				t.Errorf("traps %05b: got %v, want %v; changed: %v", g.Traps, err, want, changed(t, outside))
			}
		}
	}
}

// stalledGuard returns a guard that is stuck in its report on one call.
func stalledGuard(t *testing.T) *Guard {
	reporting := make(chan struct{})
	g := &Guard{Traps: seccomp.Metadata, OnRefusal: func(core.Refusal) {
		close(reporting)
		<-t.Context().Done()
	}}
	result := chmodUnder(g, newFile(t))
	select {
	case <-reporting:
	case err := <-result:
		t.Fatalf("the call was not reported: %v", err)
	}
	return g
}

func TestCloseKeepsTheGrantsWhileACallUsesThem(t *testing.T) {
	g := stalledGuard(t)
	g.Close()
	if g.inspector == nil {
		t.Error("the descriptors were released under a call")
	}
}

// Each look at a grant's path allocates, so allocations count the work without a clock.
func TestADecisionCostsTheSameWithTenTimesTheGrants(t *testing.T) {
	inspector := caller.NewInspector()
	defer inspector.Close()
	c := inspector.Open(os.Getpid(), seccomp.Args{})
	defer c.Close()

	work := func(grants int) float64 {
		var scope Scope
		defer scope.Close()
		var last string
		for range grants {
			last = newFile(t)
			scope.FDs = append(scope.FDs, pin(t, filepath.Dir(last)))
		}
		inside, _ := c.Keep(pin(t, last), nil)
		outside, _ := c.Keep(pin(t, newFile(t)), nil)
		return testing.AllocsPerRun(20, func() {
			if !scope.Holds(c, caller.At(inside)) || scope.Holds(c, caller.At(outside)) {
				t.Fatal("a wrong decision")
			}
		})
	}
	if few, many := work(8), work(80); many > 1.2*few {
		t.Errorf("%v allocations with 8 grants, and %v with 80", few, many)
	}
}
