//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// These need no program but the probe, so they run on the emulated kernels too.

func init() {
	roles["sockets"] = func(addresses []string) {
		for _, address := range addresses {
			if own, isOwn := strings.CutPrefix(address, "own:"); isOwn {
				defer must(net.Listen("unix", own)).Close()
				address = own
			}
			_, err := net.Dial("unix", address)
			fmt.Println(err == nil)
		}
	}
	// It adjusts the process that it is given, itself, and then a child of its own.
	roles["adjust"] = func(args []string) {
		own := child("survivor", nil)
		own.Stdin, own.Stdout = nil, nil
		input := must(own.StdinPipe())
		check(own.Start())
		for _, pid := range []int{must(strconv.Atoi(args[1])), os.Getpid(), own.Process.Pid} {
			fmt.Println(adjustments[args[0]].set(pid) == nil)
		}
		check(input.Close())
		check(own.Wait())
	}
}

// isolatingLaunchers returns the guard and the layer, each through the helper and through Start.
func isolatingLaunchers(t *testing.T) (ls []launcher) {
	for _, l := range slices.Concat(guardedLaunchers(t), layeredLaunchers(t)) {
		if slices.Contains([]string{"helper", "Start", "watching", "layer", "layer watching"}, l.name) {
			ls = append(ls, l)
		}
	}
	return ls
}

func (w *world) reportsEnforced(feature core.Feature) bool {
	if !w.guarded && !w.layered {
		return false // the control
	}
	return slices.Contains(must(linux.Backend{}.Probe(w.policy())).Enforced, feature)
}

func TestIsolatedSocketsAreClosedAsReported(t *testing.T) {
	each(t, withControl(isolatingLaunchers(t)), func(t *testing.T, w *world) {
		check(os.Mkdir(w.base+"/k", 0o755))
		known, open, unknown, abstract := w.base+"/k/s", w.base+"/k/open", w.base+"/s", "@"+w.base
		for _, address := range []string{known, open, unknown, abstract} {
			defer must(net.Listen("unix", address)).Close()
		}
		w.restrictions.IsolateSockets = core.ModeAuto
		w.restrictions.KnownSockets, w.restrictions.Sockets = []string{w.base + "/k", w.base + "/absent"}, []string{open}

		contained := w.guarded || w.layered
		closesAll, covers, closesAbstract := contained && abi >= 9, w.layered && abi < 9, contained && abi >= 6
		for feature, want := range map[core.Feature]bool{
			core.FeatureIsolateSockets: closesAll, core.FeatureCoverSockets: covers, core.FeatureIsolateAbstractSockets: closesAbstract,
		} {
			if w.reportsEnforced(feature) != want {
				t.Errorf("want %s reported as enforced: %v", feature, want)
			}
		}
		var want string
		var wantRefused []string
		closed := map[string]bool{known: closesAll || covers, unknown: closesAll, abstract: closesAbstract}
		addresses := []string{known, open, unknown, abstract, "own:s", "own:" + abstract + "-own"}
		for _, address := range addresses {
			if want += fmt.Sprintln(!closed[address]); closed[address] && w.watches {
				wantRefused = append(wantRefused, address)
			}
		}
		if got := w.output(w.probe(append([]string{"sockets"}, addresses...)...)); got != want {
			t.Errorf("connecting to %q gave %q, want %q", addresses, got, want)
		}
		var refused []string
		for _, r := range w.reported() {
			if r.Op == core.OpConnect {
				refused = append(refused, r.Path)
			}
		}
		if !slices.Equal(refused, wantRefused) {
			t.Errorf("reported %q, want %q", refused, wantRefused)
		}

		w.restrictions.Sockets = []string{abstract}
		if w.reportsEnforced(core.FeatureIsolateAbstractSockets) || w.output(w.probe("sockets", abstract)) != "true\n" {
			t.Error("an abstract socket that was named is closed, or reported so")
		}
	})
}

// adjustments are the ways to change a process other than by a signal.
var adjustments = map[string]struct {
	set func(pid int) error
	get func(pid int) any
}{
	"prlimit": {
		set: func(pid int) error { return unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: 7, Max: 7}, nil) },
		get: func(pid int) any {
			var limit unix.Rlimit
			check(unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit))
			return limit
		},
	},
	"renice": {
		set: func(pid int) error { return unix.Setpriority(unix.PRIO_PROCESS, pid, 19) },
		get: func(pid int) any { return must(unix.Getpriority(unix.PRIO_PROCESS, pid)) },
	},
	"chrt": {
		set: func(pid int) error {
			return unix.SchedSetAttr(pid, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: 19}, 0)
		},
		get: func(pid int) any { return must(unix.SchedGetAttr(pid, 0)).Policy },
	},
	"ionice": {
		set: func(pid int) error { return sys(unix.SYS_IOPRIO_SET, 1, pid, 3<<13) },
		get: func(pid int) any { return must(call(unix.SYS_IOPRIO_GET, 1, pid)) },
	},
}

func TestIsolatedSignalsKeepLimitsAndPrioritiesInside(t *testing.T) {
	each(t, withControl(isolatingLaunchers(t)), func(t *testing.T, w *world) {
		w.restrictions.IsolateSignals = core.ModeAuto
		holds := w.reportsEnforced(core.FeatureIsolateSignals)
		if holds != ((w.guarded || w.layered) && abi >= 6) {
			t.Fatalf("signals are reported as isolated: %v", holds)
		}
		for name, a := range adjustments {
			bystander := exec.Command("cat")
			input := must(bystander.StdinPipe())
			check(bystander.Start())
			before := a.get(bystander.Process.Pid)
			got := w.output(w.probe("adjust", name, strconv.Itoa(bystander.Process.Pid)))
			if changed := a.get(bystander.Process.Pid) != before; changed == holds || got != fmt.Sprintf("%v\ntrue\ntrue\n", !holds) {
				t.Errorf("%s: the bystander changed: %v; got %q", name, changed, got)
			}
			check(input.Close())
			check(bystander.Wait())
		}
	})
}
