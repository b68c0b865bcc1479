package linux

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/contain/contain/core"
)

// inParallel calls f with 0 to n-1, from several goroutines.
func inParallel(n int, f func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	workers.Wait()
}

// writeBoth needs no program but the shell, and always exits 0.
const writeBoth = `true >"$1"; true >"$2"; exit 0`

// Landlock binds one thread. A tiny memory limit and a long command line make
// the runtime move goroutines between threads just when that matters: with the
// lock in thread.Go removed, a large share of these launches escape.
func TestNoLaunchEscapes(t *testing.T) {
	padding := slices.Repeat([]string{"x"}, times(20000, 2000))
	stress := func(t *testing.T, s site, m mode) {
		launches := times(150, 4)
		inParallel(launches, func(i int) {
			argv := []string{"/bin/sh", "-c", writeBoth, "sh", fmt.Sprint(s.root, "/", i), fmt.Sprint(s.outside, "/", i)}
			cmd := s.command(m, append(argv, padding...)...)
			cmd.Env = []string{"GOMEMLIMIT=1MiB", "GOMAXPROCS=4"}
			if err := cmd.Run(); err != nil {
				t.Error(err)
			}
		})
		escapes := 0
		if m == bare {
			escapes = launches
		}
		if in, out := len(must(os.ReadDir(s.root))), len(must(os.ReadDir(s.outside))); in != launches || out != escapes {
			t.Errorf("of %d launches, %d wrote inside and %d outside", launches, in, out)
		}
	}
	inEveryMode(t, stress)
	for _, m := range []mode{hosted, layeredHost} {
		t.Run(string(m), func(t *testing.T) {
			needMode(t, m)
			stress(t, newSite(t), m)
		})
	}
}

// actAsHost runs a command through Start. The first argument is the root.
func actAsHost(args []string) {
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	must(0, Start(must(core.NewPolicy(args[0])), cmd, Options{}))
	_ = cmd.Wait()
	Exit(status(cmd))
}

// restrictedThreads counts those with no_new_privs, which every launch sets.
func restrictedThreads() (restricted, all int) {
	for _, task := range must(os.ReadDir("/proc/self/task")) {
		status, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/status")
		if all++; strings.Contains(string(status), "NoNewPrivs:\t1") {
			restricted++
		}
	}
	return restricted, all
}

func TestParallelStartsLeakNothing(t *testing.T) {
	const policies = 16
	launches := times(10000, 64)
	free := t.TempDir()
	var grants []string
	var bounds []core.Policy
	for i := range policies {
		// Each launch writes in its own grant, and tries its neighbour's.
		s := newSite(t)
		gaps := s.policy([]mode{guarded, guarded, guarded, unguarded}[i%4]).AcceptedGaps()
		grants, bounds = append(grants, s.outside), append(bounds, must(must(core.NewPolicy(s.root, core.Grant{Path: s.outside})).Accept(gaps...)))
	}
	descriptors := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	before := descriptors()

	inParallel(launches, func(i int) {
		own, neighbours, script := grants[i%policies], grants[(i+1)%policies], writeBoth
		if i%5 == 0 { // a guard opens more descriptors once it is called
			script = `true >"$1"; chmod 600 "$1" "$1" || exit; ` + script
		}
		cmd := exec.Command("/bin/sh", "-c", script, "sh", fmt.Sprint(own, "/own", i), fmt.Sprint(neighbours, "/stray", i))
		err := Start(bounds[i%policies], cmd, Options{})
		if err == nil {
			err = cmd.Wait()
		}
		// The host stays free, on whichever thread this goroutine is now.
		if err == nil {
			err = os.WriteFile(free+"/f", nil, 0o600)
		}
		if err == nil {
			err = os.Chmod(free+"/f", 0o640)
		}
		if err != nil {
			t.Error(err)
		}
	})

	for _, grant := range grants {
		entries := must(os.ReadDir(grant))
		if strays := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "stray") }); strays || len(entries) != launches/policies {
			t.Errorf("a grant has %d files, want %d; another launch's among them: %v", len(entries), launches/policies, strays)
		}
	}
	eventually(t, "every descriptor is closed", func() bool { return descriptors() <= before })
	eventually(t, "every restricted thread has ended", func() bool { restricted, _ := restrictedThreads(); return restricted == 0 })
	// The runtime keeps idle threads for reuse, in step with parallelism.
	if _, threads := restrictedThreads(); threads > 200 {
		t.Errorf("%d threads are left", threads)
	}
}
