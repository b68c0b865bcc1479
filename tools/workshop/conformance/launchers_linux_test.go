//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// refused is the answer of both Landlock and the guard.
const refused = unix.EACCES

// The suite asks the kernel itself, so that a backend cannot excuse its own failure.
var (
	abi  = landlockABI()
	yama = ptraceScope()
)

func landlockABI() int {
	version, err := call(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if err != nil {
		return 0
	}
	return version
}

func ptraceScope() string {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	return strings.TrimSpace(string(scope))
}

// isFullRoot is false for root in a default container.
func isFullRoot() bool { return os.Getuid() == 0 && hasCapability(unix.CAP_SYS_ADMIN) }

func hasCapability(number int) bool {
	var sets [2]unix.CapUserData
	check(unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]))
	return sets[number/32].Effective&(1<<(number%32)) != 0
}

func mayTraceAll() bool { return hasCapability(unix.CAP_SYS_PTRACE) }

func guardCanSee() bool { return yama != "3" && (yama != "2" || mayTraceAll()) }

// Under Yama 1 a host can inspect only its descendants, which orphans no longer are.
func cannotSeeOrphans(l launcher) bool { return l.inHost && yama == "1" && !mayTraceAll() }

func runHelperIfAsked() {
	if handled, err := linux.MaybeRunHelper(os.Args); handled {
		fmt.Fprintln(os.Stderr, "contain:", err)
		os.Exit(core.ExitCode(err))
	}
}

// allLaunchers includes those that this machine must refuse.
func allLaunchers() []launcher {
	gaps := []core.Gap{core.GapMetadata}
	if abi < 3 {
		gaps = append(gaps, core.GapTruncate)
	}
	host, helper := wrapWith(linux.Backend{}), wrapWith(linux.Backend{Helper: helperProgram()})
	start := func(p core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error {
		return linux.Start(p, cmd, linux.Options{})
	}
	watch := func(p core.Policy, cmd *exec.Cmd, report func(core.Refusal)) error {
		return linux.Start(p, cmd, linux.Options{OnRefusal: report})
	}
	return []launcher{
		{name: "helper", start: helper, guarded: true},
		{name: "host", start: host, guarded: true},
		{name: "Start", start: start, guarded: true, inHost: true},
		{name: "helper with gaps", start: helper, gaps: gaps},
		{name: "host with gaps", start: host, gaps: gaps},
		{name: "Start with gaps", start: start, gaps: gaps},
		{name: "watching with gaps", start: watch, gaps: gaps, inHost: true, watches: true},
		{name: "watching", start: watch, guarded: true, inHost: true, watches: true},
	}
}

func (l launcher) mustBeRefused() bool {
	return abi == 0 || (l.guarded || l.watches) && !guardCanSee()
}

// launchers returns those that must work on this machine.
func launchers(t *testing.T) []launcher {
	t.Helper()
	if abi < 2 {
		skip(t, "needs Landlock ABI 2, the first that lets a file move between directories")
	}
	return slices.DeleteFunc(allLaunchers(), launcher.mustBeRefused)
}

// guardedLaunchers returns those that run the guard.
func guardedLaunchers(t *testing.T) []launcher {
	t.Helper()
	if !guardCanSee() {
		skip(t, "Yama's ptrace_scope is "+yama+", so the guard cannot run")
	}
	return slices.DeleteFunc(launchers(t), func(l launcher) bool { return !l.guarded })
}
