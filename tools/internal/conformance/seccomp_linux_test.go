//go:build amd64 || arm64

package conformance

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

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
	roles["without pidfd_getfd"] = func(args []string) {
		check(installFilter(unix.SYS_PIDFD_GETFD, 0))
		if err := sys(unix.SYS_PIDFD_GETFD, -1, 0, 0); errnoOf(err) != unix.EPERM {
			panic(fmt.Sprint("pidfd_getfd is not blocked: ", err))
		}
		check(unix.Exec(args[0], args, os.Environ()))
	}
	roles["listen"] = func([]string) {
		fmt.Print(result(errnoOf(installFilter(unix.SYS_PIDFD_GETFD, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER))))
	}
}

// Docker's default profile blocks pidfd_getfd, for the host as well as the command.
func TestWithoutPidfdGetfd(t *testing.T) {
	guardedLaunchers(t)
	t.Parallel()
	args := append([]string{probeArg, "without pidfd_getfd", self, "-test.short", "-test.v", "-test.run=^TestWays$/^thread$"}, programFlags()...)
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
