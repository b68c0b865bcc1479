//go:build amd64 || arm64

package conformance

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

// TestSymlinkRace has one thread swap links between the root and the outside
// while another changes what they lead to.
func TestSymlinkRace(t *testing.T) {
	each(t, withControl(guardedLaunchers(t)[:1]), func(t *testing.T, w *world) {
		rounds := 100_000
		if !full() || !w.guarded {
			rounds = 2000
		}
		changes := freeze(w.outside)
		var succeeded, failed, swaps int
		must(fmt.Sscan(w.output(w.probe("race", w.outside, strconv.Itoa(rounds))), &succeeded, &failed, &swaps))
		t.Logf("%d calls succeeded and %d were refused during %d swaps", succeeded, failed, swaps)
		if diff := changes(); w.guarded != (diff == "") {
			t.Errorf("guarded: %v%s", w.guarded, diff)
		}
		if w.guarded && (succeeded == 0 || failed == 0) {
			t.Error("the calls did not meet both ends of the link")
		}
	})
}

func race(args []string) {
	outside, rounds := args[0], must(strconv.Atoi(args[1]))
	// Each pair is a file or directory in the root, and a link to its twin outside.
	check(os.Mkdir("dir", 0o755))
	writeFile("dir/f")
	check(os.Symlink(outside, "dir-twin"))
	check(os.Symlink(outside+"/f", "f-twin"))
	var swaps atomic.Int64
	go func() {
		for {
			for _, name := range []string{"f", "dir"} {
				check(unix.Renameat2(cwd, name, cwd, name+"-twin", unix.RENAME_EXCHANGE))
			}
			swaps.Add(1)
		}
	}()
	var succeeded, failed int
	for i := 0; i < rounds || swaps.Load() < int64(rounds); i++ {
		if err := sys(unix.SYS_FCHMODAT, cwd, []string{"f", "dir/f"}[i%2], newMode); err == nil {
			succeeded++
		} else {
			failed++
		}
	}
	fmt.Println(succeeded, failed, swaps.Load())
}

// TestManyProcesses sends waves of 64 processes at one guard.
func TestManyProcesses(t *testing.T) {
	each(t, guardedLaunchers(t)[:1], func(t *testing.T, w *world) {
		waves, calls := 4, 50
		if !full() {
			waves, calls = 2, 10
		}
		changes := freeze(w.outside)
		s := w.begin(w.shell(fmt.Sprintf(`while read -r _; do
			i=0; while [ $((i += 1)) -le 64 ]; do "$PROBE" %s hammer $i %d & done
			wait; echo done
		done`, probeArg, calls)))
		lines := bufio.NewReader(s.out)
		var firstFDs, firstKB int
		for wave := range waves {
			must(io.WriteString(s.in, "\n"))
			if line := must(lines.ReadString('\n')); line != "done\n" {
				s.in.Close()
				rest, _ := io.ReadAll(lines)
				t.Fatalf("%s%s", line, rest)
			}
			fds, kB := usage(childOf(s.Process.Pid))
			t.Logf("wave %d: the guard holds %d descriptors and %d kB", wave, fds, kB)
			if wave == 0 {
				firstFDs, firstKB = fds, kB
			}
			// The slack is far below one descriptor for each process, and allows for the collector's 4 MB floor.
			if fds > firstFDs+8 || kB > firstKB+5000 {
				t.Error("the guard grows")
			}
		}
		s.in.Close()
		if out, err := s.finish(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		if diff := changes(); diff != "" {
			t.Error("the outside changed:", diff)
		}
	})
}

// hammer checks that each answer is the one to its own call.
func hammer(args []string) {
	name := "file" + args[0]
	writeFile(name)
	for i := range must(strconv.Atoi(args[1])) {
		mode := 0o600 | i%0o100
		check(sys(unix.SYS_FCHMODAT, cwd, name, mode))
		got, err := must(os.Stat(name)).Mode(), sys(unix.SYS_FCHMODAT, cwd, os.Getenv("O")+"/f", mode)
		if int(got) != mode || errnoOf(err) != refused {
			panic(fmt.Sprintf("inside: mode %v, want %o; outside: %v", got, mode, err))
		}
	}
}

func usage(pid int) (fds, residentKB int) {
	dir := fmt.Sprint("/proc/", pid)
	match := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(must(os.ReadFile(dir + "/status")))
	open, _ := os.ReadDir(dir + "/fd") // only root may list a supervisor's
	return len(open), must(strconv.Atoi(string(match[1])))
}

func init() {
	roles["race"], roles["hammer"] = race, hammer
}
