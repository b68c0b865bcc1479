package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// launcher runs contain with some flags, in a world of its own.
type launcher struct {
	world
	temp  string
	flags []string
}

func newLauncher(t *testing.T, flags ...string) launcher {
	needContainment(t)
	w, err := newWorld(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return launcher{world: w, temp: t.TempDir(), flags: flags}
}

func (l launcher) command(script string) *exec.Cmd {
	cmd := exec.Command("contain", slices.Concat([]string{"run"}, l.flags, []string{"--", "/bin/sh", "-c", script})...)
	cmd.Dir, cmd.Env = l.root, append(l.env(), "TMPDIR="+l.temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// scratchLeft returns the directories that runs have left, in either place.
func (l launcher) scratchLeft() []string {
	inside, _ := filepath.Glob(l.root + "/.contain/??????")
	outside, _ := filepath.Glob(l.temp + "/*/*")
	return append(inside, outside...)
}

// launchWays are the flags for each way in which the CLI launches a command.
func launchWays() map[string][]string {
	namespaces := "auto"
	if os.Getenv("CI") == "true" {
		namespaces = "require"
	}
	return map[string][]string{"plain": nil, "explain": {"--explain"}, "namespaces": {"--namespaces", namespaces, "--scratch", "outside"}}
}

func TestNoSignalIsLostAndNoScratchLeftDuringALaunch(t *testing.T) {
	unignoreInterrupts()
	const workers = 4
	launches := 16
	if os.Getenv("CONTAIN_TEST_FULL") != "" {
		launches = 2000
	}
	for name, flags := range launchWays() {
		t.Run(name, func(t *testing.T) {
			var all sync.WaitGroup
			for worker := range workers {
				l, random := newLauncher(t, flags...), rand.New(rand.NewPCG(uint64(worker), 1))
				all.Go(func() {
					var span time.Duration
					for i := 0; i < launches/workers && !t.Failed(); i++ {
						if i%25 == 0 { // the machine's load changes
							span = l.launchTime(t)
						}
						if err := l.signalDuringLaunch(random, span); err != nil {
							t.Error(err)
						}
					}
				})
			}
			all.Wait()
		})
	}
}

func (l launcher) launchTime(t *testing.T) time.Duration {
	began := time.Now()
	out, err := l.command("exit").CombinedOutput()
	took := time.Since(began)
	if left := l.scratchLeft(); err != nil || len(left) > 0 {
		t.Errorf("with no signal: %v, left %q, said %q", err, left, out)
	}
	return took
}

// signalDuringLaunch runs a command that waits for input, so only the signal can end it.
func (l launcher) signalDuringLaunch(random *rand.Rand, span time.Duration) error {
	cmd := l.command("read line")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr // Wait lasts until the command has closed it too
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	sig := []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}[random.IntN(3)]
	target := []int{cmd.Process.Pid, -cmd.Process.Pid}[random.IntN(2)]
	delay := time.Duration(random.Int64N(int64(span)))
	time.Sleep(delay)
	_ = syscall.Kill(target, sig)
	giveUp := time.AfterFunc(time.Minute, func() { _ = input.Close() })
	_ = cmd.Wait()
	inTime, left := giveUp.Stop(), l.scratchLeft()
	if !inTime || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != sig || len(left) > 0 {
		return fmt.Errorf("%v to %d after %v: %v, in time: %v, left %q, said %q", sig, target, delay, cmd.ProcessState, inTime, left, &stderr)
	}
	return nil
}

// A command that handles a signal decides its own status, however soon it exits.
func TestAHandledSignalToTheGroupDoesNotEndTheWrapper(t *testing.T) {
	for name, flags := range launchWays() {
		l := newLauncher(t, flags...)
		for range 30 {
			cmd := l.command(`trap 'exit 7' TERM; kill -TERM 0; read line`)
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 7 {
				t.Fatalf("%s: %v, %q", name, cmd.ProcessState, out)
			}
		}
	}
}

// In these two, the output ends only when every process of the run has let go of it.

func TestTimeoutEndsEveryProcess(t *testing.T) {
	ways := launchWays()
	ways["unguarded"] = []string{"--accept-gap", "metadata", "--accept-gap", "truncate"}
	for name, flags := range ways {
		for _, last := range []string{"exec sleep 600", "kill -STOP $$"} {
			l := newLauncher(t, append(flags, "--timeout", "200ms", "--grace", "50ms")...)
			cmd := l.command(`trap '' TERM; (setsid sleep 600 &); ` + last)
			cmd.WaitDelay = time.Minute
			began := time.Now()
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 124 || time.Since(began) > cmd.WaitDelay || len(l.scratchLeft()) > 0 {
				t.Errorf("%s, %s: %v after %v, %q, left %q", name, last, cmd.ProcessState, time.Since(began), out, l.scratchLeft())
			}
		}
	}
}

func TestEndSurvivorsNamesWhatItEnded(t *testing.T) {
	for name, flags := range launchWays() {
		l := newLauncher(t, append(flags, "--end-survivors")...)
		cmd := l.command(`setsid sleep 600 & until read name </proc/$!/comm && [ $name = sleep ]; do :; done`)
		cmd.WaitDelay = time.Minute
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), "contain: ended what the command left running: sleep (pid ") {
			t.Errorf("%s: %v, %q", name, err, out)
		}
	}
}

func TestTheOwnerOfTheClipboardOutlivesTheRun(t *testing.T) {
	for name, flags := range launchWays() {
		l := newLauncher(t, append(flags, "--end-survivors")...)
		// Each stand-in answers once through a FIFO, if it lives. The other is the control.
		out, err := l.command(`for name in xclip other; do
			cp /bin/sh $name; mkfifo $name.fifo; ./$name -c ": >$name.ready; echo copied >$name.fifo" >/dev/null 2>&1 &
			until [ -e $name.ready ]; do :; done
		done`).CombinedOutput()
		if err != nil || !strings.Contains(string(out), "other (pid ") || strings.Contains(string(out), "xclip") {
			t.Fatalf("%s: %v, %q", name, err, out)
		}
		if text, err := os.ReadFile(l.root + "/xclip.fifo"); string(text) != "copied\n" {
			t.Errorf("%s: the clipboard has %q: %v", name, text, err)
		}
	}
}

func TestThePythonExample(t *testing.T) {
	l := newLauncher(t)
	if _, err := exec.LookPath("python3"); err != nil {
		skip(t, "python3 is not installed")
	}
	for _, c := range []struct{ seconds, script, want string }{
		{seconds: "600", script: `touch inside "$O/new"`, want: fmt.Sprintf("refused: create '%s/new'\nexited with 1\n", l.out)},
		{seconds: "0.1", script: "exec sleep 600", want: "timed out\n"},
		{seconds: "600", script: "kill $$", want: "killed by signal 15\n"},
	} {
		cmd := exec.Command("python3", "../../../docs/examples/run_agent.py", l.root, c.seconds, "sh", "-c", c.script)
		cmd.Env = l.env()
		if out, err := cmd.Output(); err != nil || string(out) != c.want {
			t.Errorf("%s: got %q and %v, want %q", c.script, out, err, c.want)
		}
	}
	_, insideErr := os.Stat(l.root + "/inside")
	_, outsideErr := os.Stat(l.out + "/new")
	if insideErr != nil || outsideErr == nil {
		t.Errorf("inside: %v; outside: %v", insideErr, outsideErr)
	}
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
