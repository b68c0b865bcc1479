package linux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

func describe([]string) {
	fmt.Printf("args %q\nenv %q\ndir %q\n", os.Args, os.Environ(), must(os.Getwd()))
	for fd := range 20 {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			fmt.Println("fd", fd)
		}
	}
}

func TestArgumentsEnvironmentAndDescriptorsPassThrough(t *testing.T) {
	s := newSite(t)
	t.Setenv("PATH", filepath.Dir(self()))
	extra := must(os.Open(s.outside))
	defer extra.Close()
	var control string
	for _, m := range []mode{bare, guarded, unguarded, layered} {
		needMode(t, m)
		cmd := s.command(m, filepath.Base(self()), "--role", "describe", "", "--", "--root", Sentinel, "a b\n\xff")
		cmd.Env = []string{"LD_LIBRARY_PATH=/x", "EMPTY=", "ODD=a=b\n\xff", "HOME=" + s.root, "TMPDIR=" + s.root}
		cmd.ExtraFiles = []*os.File{nil, extra}
		got := string(must(cmd.Output()))
		if m == bare {
			control = got
		}
		if got != control || !strings.Contains(got, "fd 4\n") {
			t.Errorf("%s saw\n%s\nand bare\n%s", m, got, control)
		}
	}
}

func TestLimitsAndIgnoredSignalsPassThrough(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		inner := s.argv(m, "/bin/sh", "-c", `kill -HUP $$; kill -INT $$; kill -TSTP $$; chmod 700 . && ulimit -Sn; umask`)
		outer := exec.Command("/bin/sh", append([]string{"-c", `trap "" HUP INT TSTP; ulimit -Sn 12; umask 0027; exec "$@"`, "sh"}, inner...)...)
		outer.Dir = s.root
		if out, err := outer.Output(); err != nil || string(out) != "12\n0027\n" {
			t.Errorf("got %q, %v", out, err)
		}
	})
}

// The memory limit and the arguments move the helper off its main thread.
func TestPdeathsigPassesThrough(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		for range times(10, 1) {
			cmd := s.command(m, append([]string{"/bin/sh", "-c", "echo $$; read line"}, slices.Repeat([]string{"x"}, 4000)...)...)
			cmd.Env, cmd.SysProcAttr = []string{"GOMEMLIMIT=1MiB"}, &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
			must(cmd.StdinPipe())
			up := make(chan string)
			thread.Go(func() { up <- converse(t, cmd).next() })
			command := must(strconv.Atoi(<-up))
			eventually(t, "the command has died with the thread that started it", func() bool { return gone(command) })
		}
	})
}

func dieBy(args []string) {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	Exit(syscall.WaitStatus(must(strconv.Atoi(args[0]))))
}

func TestExitStatusAndDeathBySignalPassThrough(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		for _, want := range []syscall.WaitStatus{0, 1 << 8, 125 << 8, 255 << 8, 2, 3, 6, 9, 10, 11, 13, 15, 40} {
			cmd := s.command(m, role("die", strconv.Itoa(int(want)))...)
			if _, stderr := failure(cmd); status(cmd) != want || stderr != "" {
				t.Errorf("got status %#x and %q, want %#x", status(cmd), stderr, want)
			}
		}
	})
}

func TestPipesCloseWhenTheCommandClosesThem(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		r, w, err := os.Pipe()
		check(t, err)
		defer r.Close()
		cmd := s.command(m, "/bin/sh", "-c", "echo open; exec >&- 3>&-; read line")
		cmd.ExtraFiles = []*os.File{w}
		must(cmd.StdinPipe())
		out := converse(t, cmd)
		check(t, w.Close())
		out.expect("open")
		out.expect("")
		listen(t, r).expect("")
		if gone(cmd.Process.Pid) {
			t.Error("the pipes closed only because the command ended")
		}
	})
}

func TestSurvivorsAreServedByAProcessThatEndsWithThem(t *testing.T) {
	s := newSite(t)
	inside, outside := s.root+"/f", s.outside+"/f"
	check(t, os.WriteFile(inside, nil, 0o644))
	check(t, os.WriteFile(outside, nil, 0o644))
	r, release, err := os.Pipe()
	check(t, err)
	defer release.Close()
	cmd := s.command(guarded, "/bin/sh", "-c", `(read line <&3; chmod 600 "$1" f) >/dev/null 2>&1 & echo $PPID`, "sh", outside)
	cmd.ExtraFiles = []*os.File{r}
	// This waits for both pipes to close, so it shows that the server holds neither.
	server := must(strconv.Atoi(strings.TrimSpace(string(must(cmd.CombinedOutput())))))
	check(t, r.Close())
	if gone(server) {
		t.Fatal("nothing serves the survivor")
	}
	check(t, release.Close())
	eventually(t, "the server has ended", func() bool { return gone(server) })
	if in, out := must(os.Stat(inside)).Mode(), must(os.Stat(outside)).Mode(); in != 0o600 || out == 0o600 {
		t.Errorf("inside is %v, and outside %v", in, out)
	}
}
