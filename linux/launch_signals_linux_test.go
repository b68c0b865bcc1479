package linux

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// launchTime returns about how long argv takes to run, among as many others.
func launchTime(t *testing.T, s site, m mode) time.Duration {
	const launches = 16
	var total atomic.Int64
	inParallel(launches, func(int) {
		cmd := s.command(m, "/bin/sh", "-c", "exit")
		if err := cmd.Start(); err != nil {
			t.Error(err)
			return
		}
		began := time.Now()
		_ = cmd.Wait()
		total.Add(int64(time.Since(began)))
	})
	return time.Duration(total.Load() / launches)
}

// The command waits for input that never comes, so only the signal can end it.
func TestNoSignalIsLostDuringALaunch(t *testing.T) {
	unignoreInterrupts()
	for _, m := range []mode{guarded, unguarded, hosted, supervised, watched, layered, layeredHost} {
		t.Run(string(m), func(t *testing.T) {
			needMode(t, m)
			s := newSite(t)
			span := launchTime(t, s, m)
			launches := times(2000, 16)
			var lost atomic.Int64
			inParallel(launches, func(i int) {
				if lost.Load() > 0 {
					return // each loss costs a long wait
				}
				random := rand.New(rand.NewPCG(uint64(i), 1))
				sig := []syscall.Signal{unix.SIGTERM, unix.SIGINT, unix.SIGHUP}[random.IntN(3)]
				// A host does not stand for its command, so it is signalled as a terminal would.
				toGroup := m == hosted || m == layeredHost || random.IntN(2) == 0
				delay := time.Duration(random.Int64N(int64(span)))
				problem := signalDuringLaunch(s.command(m, "/bin/sh", "-c", "read line"), delay, sig, toGroup)
				// A Go host that is dying by a signal marks it as unhandled, in memory that a child
				// of os/exec shares until its exec. That child then keeps Go's handler and crashes
				// in it. The signal has still ended both, and no wrapper is involved.
				crashedInGoRuntime := (m == hosted || m == layeredHost) && strings.Contains(problem, "morestack on gsignal")
				if problem != "" && !crashedInGoRuntime {
					lost.Add(1)
					t.Errorf("launch %d, %v after %v, to the group: %v: %s", i, sig, delay, toGroup, problem)
				}
			})
		})
	}
}

// signalDuringLaunch says what went wrong, if anything did.
func signalDuringLaunch(cmd *exec.Cmd, delay time.Duration, sig syscall.Signal, toGroup bool) (problem string) {
	input, keepOpen, err := os.Pipe()
	must(0, err)
	defer input.Close()
	defer keepOpen.Close()
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = input, &stderr, &syscall.SysProcAttr{Setpgid: true}
	must(0, cmd.Start())
	time.Sleep(delay)
	target := cmd.Process.Pid
	if toGroup {
		target = -target
	}
	must(0, unix.Kill(target, sig))
	giveUp := time.AfterFunc(patience, func() { _ = keepOpen.Close() })
	_ = cmd.Wait() // for the command too, which holds standard error
	if inTime := giveUp.Stop(); !inTime {
		return "the signal was lost"
	}
	if status(cmd).Signal() != sig {
		return fmt.Sprintf("got status %#x and %q", status(cmd), &stderr)
	}
	return ""
}

// A signal that the command sends its own group at once must not pass for one
// that came before the command existed.
func TestAnEarlySignalToTheGroupArrivesOnce(t *testing.T) {
	s := newSite(t)
	const script = `trap 'echo USR1' USR1; trap 'echo USR2; exit' USR2; kill -USR1 0; echo sent; while :; do read line; done`
	inParallel(times(200, 8), func(int) {
		cmd := s.command(guarded, "/bin/sh", "-c", script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(cmd.StdinPipe()).Close()
		out := must(cmd.StdoutPipe())
		must(0, cmd.Start())
		var got, word string
		for _, err := fmt.Fscan(out, &word); err == nil; _, err = fmt.Fscan(out, &word) {
			got += word + " "
			if word == "sent" {
				_ = cmd.Process.Signal(unix.SIGUSR2)
			}
		}
		_ = cmd.Wait()
		if got != "USR1 sent USR2 " {
			t.Errorf("got %q", got)
		}
	})
}

func TestAStopDuringTheLaunchIsSeenByTheParent(t *testing.T) {
	for _, m := range []mode{guarded, layered} {
		t.Run(string(m), func(t *testing.T) { stopDuringLaunches(t, m) })
	}
}

func stopDuringLaunches(t *testing.T, m mode) {
	needMode(t, m)
	s := newSite(t)
	span := launchTime(t, s, m)
	inParallel(times(400, 8), func(i int) {
		cmd := s.command(m, "/bin/sh", "-c", "read line")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(cmd.StdinPipe())
		must(0, cmd.Start())
		time.Sleep(time.Duration(rand.New(rand.NewPCG(uint64(i), 2)).Int64N(int64(span))))
		must(0, unix.Kill(-cmd.Process.Pid, unix.SIGTSTP))
		deadline := time.Now().Add(patience)
		for state(cmd.Process.Pid) != "T" && !t.Failed() {
			if time.Now().After(deadline) {
				t.Errorf("launch %d has not stopped", i)
			}
			time.Sleep(time.Millisecond)
		}
		must(0, unix.Kill(-cmd.Process.Pid, unix.SIGKILL))
		_ = cmd.Wait()
	})
}

func TestTheGuardAnswersWhileTheCommandIsStopped(t *testing.T) {
	for _, m := range []mode{bare, guarded, watched} {
		for _, stop := range []string{"STOP", "TSTP"} {
			s := newSite(t)
			check(t, os.WriteFile(s.root+"/f", nil, 0o644))
			cmd := s.command(m, "/bin/sh", "-c", `exec 3<&0; (read line <&3; chmod 600 f; echo changed; read line <&3; kill -CONT $$) & kill -$0 $$; echo continued`, stop)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			input := must(cmd.StdinPipe())
			out := converse(t, cmd)
			wrapperStopped := func() bool { return state(cmd.Process.Pid) == "T" }
			eventually(t, "the job has stopped", wrapperStopped)
			must(fmt.Fprintln(input))
			out.expect("changed")
			eventually(t, "the job is stopped again", wrapperStopped)
			must(fmt.Fprintln(input))
			out.expect("continued")
			check(t, cmd.Wait())
			if mode := must(os.Stat(s.root + "/f")).Mode(); mode != 0o600 {
				t.Errorf("%s: the file is %v", m, mode)
			}
		}
	}
}

// stallInTheGuard supervises a command with an OnRefusal that never returns. To
// the wrapper, that is the same as a file system that never answers.
func stallInTheGuard(args []string) {
	o := Options{OnRefusal: func(core.Refusal) {
		fmt.Fprintln(os.Stderr, "stalled")
		select {}
	}}
	Exit(must(Supervise(must(core.NewPolicy(args[0])), exec.Command(args[1], args[2:]...), o)))
}

func TestSignalsAreRelayedWhileAGuardedCallStalls(t *testing.T) {
	s := newSite(t)
	const script = `trap 'echo relayed' USR1; mkdir "$0/d" & echo $!; while :; do wait; done`
	cmd := s.command(bare, role("stall", s.root, "/bin/sh", "-c", script, s.outside)...)
	stalls := listen(t, must(cmd.StderrPipe()))
	out := converse(t, cmd)
	caller := must(os.FindProcess(must(strconv.Atoi(out.next()))))
	defer caller.Kill() //nolint:errcheck // it may have ended
	stalls.expect("stalled")
	check(t, cmd.Process.Signal(unix.SIGUSR1))
	out.expect("relayed")
}

// startWithAttributes starts commands that os/exec would set up with a watched
// call, and prints how many were refused.
func startWithAttributes(args []string) {
	p := must(core.NewPolicy(args[0]))
	ids := []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
	refused := 0
	for range 100 {
		for _, attr := range []*syscall.SysProcAttr{
			{Unshareflags: unix.CLONE_NEWNS},
			{Unshareflags: unix.CLONE_NEWNS | unix.CLONE_NEWUSER},
			{Unshareflags: unix.CLONE_NEWUSER, UidMappings: ids},
		} {
			cmd := exec.Command("/bin/sh", "-c", "exit")
			cmd.SysProcAttr = attr
			if err := Start(p, cmd, Options{OnRefusal: func(core.Refusal) {}}); err != nil && cmd.Process == nil {
				refused++
			}
		}
	}
	fmt.Println(refused)
}

func TestStartDoesNotHangOnACallBetweenForkAndExec(t *testing.T) {
	s := newSite(t)
	cmd := s.command(bare, role("attributes", s.root)...)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1") // makes the hang certain
	converse(t, cmd).expect("300")
}

// actAsSupervisor runs a command through Supervise. The arguments begin with the
// mode and the root.
func actAsSupervisor(args []string) {
	var o Options
	if mode(args[0]) == watched {
		o.OnRefusal = func(core.Refusal) {}
	}
	Exit(must(Supervise(must(core.NewPolicy(args[1])), exec.Command(args[2], args[3:]...), o)))
}

// unignoreInterrupts undoes nohup or a shell's &, whose ignored signals every
// child would inherit. One that is caught here has its default effect there.
func unignoreInterrupts() {
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}
