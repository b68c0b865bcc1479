//go:build amd64 || arm64

package conformance

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// installFilter makes one call fail with EPERM on this thread.
func installFilter(nr, flags int) error {
	instruction := func(code, ifTrue, ifFalse, k int) []byte { return ints(code|ifTrue<<16|ifFalse<<24, k) }
	program := slices.Concat(
		instruction(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, 0, 0, 0),
		instruction(unix.BPF_JMP|unix.BPF_JEQ, 0, 1, nr),
		instruction(unix.BPF_RET, 0, 0, unix.SECCOMP_RET_ERRNO|int(unix.EPERM)),
		instruction(unix.BPF_RET, 0, 0, unix.SECCOMP_RET_ALLOW),
	)
	var pins runtime.Pinner
	defer pins.Unpin()
	check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	return sys(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, longs(4, address(&pins, program)))
}

func init() {
	roles["without"] = func(args []string) {
		runtime.LockOSThread()
		nr := must(strconv.Atoi(args[0]))
		check(installFilter(nr, 0))
		if err := sys(nr, -1, 0, 0); errnoOf(err) != unix.EPERM {
			panic(fmt.Sprint("the call is not blocked: ", err))
		}
		check(unix.Exec(args[1], args[1:], os.Environ()))
	}
	roles["non-dumpable"] = func(args []string) {
		check(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
		chmodAll(args)
	}
	roles["listen"] = func([]string) {
		fmt.Print(result(errnoOf(installFilter(unix.SYS_PIDFD_GETFD, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER))))
	}
}

// Docker's default profile blocks pidfd_getfd, for the host as well as the command.
func TestWithoutPidfdGetfd(t *testing.T) {
	guardedLaunchers(t)
	t.Parallel()
	args := append([]string{probeArg, "without", strconv.Itoa(unix.SYS_PIDFD_GETFD), self, "-test.short", "-test.v", "-test.run=^TestWays$/^thread$"}, programFlags()...)
	out, err := exec.CommandContext(t.Context(), self, args...).CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("--- PASS: TestWays/thread/helper")) {
		t.Errorf("%v\n%s", err, out)
	}
}

// A listener of the command's own could answer for the guard once that is gone.
func TestNoSecondListener(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		want := result(0)
		if w.guarded {
			want = result(unix.EBUSY)
		}
		if got := w.output(w.probe("listen")); got != want {
			t.Errorf("%s, but should have %s", got, want)
		}
	})
}

func TestAGuardThatCannotReadItsCallersIsRefused(t *testing.T) {
	blind := guardedLaunchers(t)[0]
	blind.start = func(p core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error {
		name, args, err := linux.Backend{Helper: helperProgram()}.Wrap(p, cmd.Path, cmd.Args[1:])
		check(err)
		cmd.Path, cmd.Args = self, append([]string{self, probeArg, "without", strconv.Itoa(unix.SYS_PROCESS_VM_READV), name}, args...)
		return cmd.Start()
	}
	each(t, []launcher{blind}, func(_ *testing.T, w *world) { w.wantRefusal("process_vm_readv", "--accept-gap metadata") })
}

// Only root can look into a non-dumpable process. Any other guard must refuse.
func TestANonDumpableCallerChangesNothingOutside(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		inside := chmodResult{path: w.root + "/f"}
		if w.guarded && !mayTraceAll() {
			inside.errno = refused
		}
		wantChmods(t, w.output(w.probe("non-dumpable", w.root+"/f", w.outside+"/f")), inside, w.chmodOutside(w.outside+"/f"))
	})
}
