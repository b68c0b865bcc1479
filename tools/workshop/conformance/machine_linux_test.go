//go:build amd64 || arm64

package conformance

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
)

var (
	wantABI  = flag.Int("abi", -1, "the Landlock ABI that this kernel must have; 0 for none")
	wantYama = flag.String("yama", "", "the ptrace_scope that this kernel must have")
)

func TestMachineIsAsExpected(t *testing.T) {
	t.Logf("Landlock ABI %d, Yama %q, uid %d", abi, yama, os.Getuid())
	if *wantABI >= 0 && abi != *wantABI || *wantYama != "" && yama != *wantYama {
		t.Errorf("want ABI %d and Yama %q", *wantABI, *wantYama)
	}
	if got := linux.Available(); got != (abi > 0) {
		t.Errorf("Available() = %v", got)
	}
	each(t, allLaunchers()[:1], func(t *testing.T, w *world) {
		support, err := linux.Backend{Helper: helperProgram()}.Probe(w.policy())
		if support.ABI != abi || (err != nil) != w.mustBeRefused() || support.Guard == w.mustBeRefused() {
			t.Errorf("Probe() = %+v, %v", support, err)
		}
	})
}

// TestMachineRunsOrRefuses checks that a launch which cannot be contained never
// starts, and says why.
func TestMachineRunsOrRefuses(t *testing.T) {
	direct := launcher{name: "helper alone", guarded: true, start: func(p core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error {
		cmd.Path, cmd.Args = helperProgram(), append([]string{"contain-helper", "--root", p.Root(), "--"}, cmd.Args...)
		return cmd.Start()
	}}
	each(t, append(allLaunchers(), direct), func(t *testing.T, w *world) {
		switch {
		case !w.mustBeRefused():
			w.output(w.shell("echo >ran"))
			if _, err := os.Stat(w.root + "/ran"); err != nil {
				t.Error(err)
			}
		case abi == 0:
			w.wantRefusal("Landlock")
		case w.guarded:
			w.wantRefusal("ptrace_scope", "--accept-gap metadata")
		default:
			w.wantRefusal("ptrace_scope")
		}
	})
}

// Without the guard, an old Landlock leaves a second gap, which needs its own consent.
func TestMachineNeedsEachGapAccepted(t *testing.T) {
	ls := slices.DeleteFunc(allLaunchers(), func(l launcher) bool { return l.guarded || l.watches })
	each(t, ls, func(_ *testing.T, w *world) {
		w.gaps = []core.Gap{core.GapMetadata}
		switch {
		case abi == 0:
			w.wantRefusal("Landlock")
		case abi < 3:
			w.wantRefusal("--accept-gap truncate")
		default:
			w.output(w.shell("true"))
		}
	})
}

// wantRefusal accepts an error from the library, or status 125 from the helper.
func (w *world) wantRefusal(words ...string) {
	w.t.Helper()
	var out strings.Builder
	cmd := w.shell("echo >ran")
	cmd.Stderr = &out
	if err := w.start(w.policy(), cmd, w.record); err != nil {
		out.WriteString(err.Error())
		if !errors.Is(err, core.ErrContainmentUnavailable) {
			w.t.Errorf("%v does not match ErrContainmentUnavailable", err)
		}
	} else if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 125 {
		w.t.Errorf("want status 125, got %v", err)
	}
	for _, word := range words {
		if !strings.Contains(out.String(), word) {
			w.t.Errorf("the refusal %q does not mention %q", &out, word)
		}
	}
	if _, err := os.Stat(w.root + "/ran"); err == nil {
		w.t.Error("the command ran")
	}
}
