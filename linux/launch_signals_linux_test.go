package linux

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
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

// A blow is a signal that comes at some moment of a launch.
type blow struct {
	mode   mode
	delay  time.Duration
	signal syscall.Signal
	target string // "front", "group" or "supervisor"
}

// The command waits for input that never comes, so only the blow can end it.
func TestNoSignalIsLostAndNothingLeftAfterALaunch(t *testing.T) {
	unignoreInterrupts()
	s, modes := newSite(t), []mode{guarded, unguarded, supervised, watched}
	if _, err := (Backend{}).Probe(s.policy(layered)); err == nil || os.Getenv("CI") == "true" {
		modes = append(modes, layered)
	}
	spans := map[mode]time.Duration{}
	for _, m := range modes {
		spans[m] = launchTime(t, s, m)
	}
	inParallel(times(5000, 60), func(i int) {
		if t.Failed() {
			return // each loss costs a long wait
		}
		random := rand.New(rand.NewPCG(uint64(i), 1))
		b := blow{mode: modes[i%len(modes)], signal: []syscall.Signal{unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGKILL}[random.IntN(4)]}
		b.delay, b.target = time.Duration(random.Int64N(int64(spans[b.mode]*3/2))), []string{"front", "group"}[random.IntN(2)]
		if b.signal == unix.SIGKILL && random.IntN(2) == 0 {
			b.target = "supervisor"
		}
		if problem := b.strike(s.command(b.mode, "/bin/sh", "-c", `true >"$0/escaped"; read line`, s.outside)); problem != "" {
			t.Errorf("launch %d, %+v: %s", i, b, problem)
		}
	})
	if exists(s.outside + "/escaped") {
		t.Error("a command ran unconfined")
	}
	check(t, s.command(bare, "/bin/sh", "-c", `true >"$0/escaped"`, s.outside).Run()) // the control
}

// strike says what went wrong, if anything did.
func (b blow) strike(cmd *exec.Cmd) (problem string) {
	input, keepOpen, err := os.Pipe()
	must(0, err)
	defer input.Close()
	defer keepOpen.Close()
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = input, &stderr, &syscall.SysProcAttr{Setpgid: true}
	must(0, cmd.Start())
	giveUp := time.AfterFunc(patience, func() { _ = keepOpen.Close() })
	time.Sleep(b.delay)
	switch front := cmd.Process.Pid; b.target {
	case "front":
		must(0, unix.Kill(front, b.signal))
	case "group":
		must(0, unix.Kill(-front, b.signal))
	default:
		must(0, unix.Kill(awaitSupervisor(front), b.signal))
	}
	_ = cmd.Wait() // for the command too, which holds standard error
	for deadline := time.Now().Add(patience); groupLives(cmd.Process.Pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return "a process was left"
		}
	}
	if inTime := giveUp.Stop(); !inTime {
		return "the signal was lost"
	}
	if b.target == "supervisor" && cmd.ProcessState.Success() || b.target != "supervisor" && status(cmd).Signal() != b.signal {
		return fmt.Sprintf("got status %#x and %q", status(cmd), &stderr)
	}
	return ""
}

// processTable reports whether match holds for a process that is running.
func processTable(match func(pid, parent, group int) bool) bool {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		var letter string
		var parent, group int
		stat := contents(dir + "/stat")
		_, err := fmt.Sscan(stat[strings.LastIndex(stat, ")")+1:], &letter, &parent, &group)
		if err == nil && letter != "Z" && match(must(strconv.Atoi(filepath.Base(dir))), parent, group) {
			return true
		}
	}
	return false
}

// groupLives does not count zombies, which a container may never reap.
func groupLives(want int) bool {
	return unix.Kill(-want, 0) == nil && processTable(func(_, _, group int) bool { return group == want })
}

// awaitSupervisor returns the front's one child. That stays its own until it dies.
func awaitSupervisor(front int) (supervisor int) {
	isChild := func(pid, parent, _ int) bool {
		supervisor = pid
		return parent == front
	}
	for !processTable(isChild) {
		time.Sleep(time.Millisecond)
	}
	return supervisor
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
	status, err := Supervise(must(core.NewPolicy(args[1])), exec.Command(args[2], args[3:]...), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(core.ExitCode(err))
	}
	Exit(status)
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
