//go:build amd64 || arm64

package conformance

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

var (
	seed  = flag.Int("seed", 1, "the first seed of the differential test")
	seeds = flag.Int("seeds", 16, "how many seeds it tries under CONTAIN_TEST_FULL; otherwise a fifth of that")
)

// TestGuardedCallsMatchTheKernel makes the same random calls inside the root,
// unwrapped and guarded, and compares each result and what it changed.
func TestGuardedCallsMatchTheKernel(t *testing.T) {
	ls := ends(guardedLaunchers(t))
	t.Parallel()
	rounds := *seeds
	if !full() {
		rounds = max(rounds/5, 1)
	}
	play := func(w *world) []string {
		return strings.Split(w.output(w.probe("calls", strconv.Itoa(*seed), strconv.Itoa(rounds))), "\f")
	}
	control := play(newWorld(t))
	for _, sample := range []string{"succeeded", "Mode:", "no such file", "not a directory", "invalid argument", "bad address", "bad file"} {
		if !strings.Contains(strings.Join(control, ""), sample) {
			t.Errorf("no unwrapped call shows %q", sample)
		}
	}
	each(t, ls, func(t *testing.T, w *world) {
		for round, log := range play(w) {
			got := strings.Split(log, "\n")
			for i, want := range strings.Split(control[round], "\n") {
				if got[i] != want {
					t.Errorf("seed %d, call %d:\nunwrapped %s\nguarded   %s", *seed+round, i, want, got[i])
					break // later calls start from different states
				}
			}
		}
		if reports := w.reported(); len(reports) > 0 {
			t.Errorf("allowed calls were reported: %+v", reports)
		}
	})
}

const callsPerRound = 150

func init() {
	roles["calls"] = func(args []string) {
		root, first := must(unix.Getwd()), must(strconv.Atoi(args[0]))
		for round := range must(strconv.Atoi(args[1])) {
			fmt.Print(playRound(root, first+round), "\f")
		}
	}
}

// playRound returns a line for each call, free of all that differs between runs.
func playRound(root string, seed int) string {
	y := newYard(root, seed)
	defer y.close()
	d := newDice(y, seed)
	calls := append(commonCalls(d), archCalls(d)...)
	var log strings.Builder
	for i := range callsPerRound {
		d.malformed = d.IntN(6) == 0
		d.plain = d.malformed
		err := pick(d, calls...)()
		fmt.Fprintf(&log, "%s %s", d.last, result(errnoOf(err)))
		// Looking is slow, and a failed call's side effect still shows at the next look.
		if err == nil || i == callsPerRound-1 {
			log.WriteString(y.changes())
		}
		log.WriteByte('\n')
	}
	return strings.NewReplacer(strings.TrimSuffix(root, rootDir), "BASE/", fmt.Sprintf("/proc/%d/", os.Getpid()), "/proc/PID/").Replace(log.String())
}
