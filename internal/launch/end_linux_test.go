package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/config"
)

// A way is one way to start a command. Each finds its processes differently.
type way struct {
	name     string
	settings config.Options
}

func containedWays(root string) []way {
	return []way{
		{name: "guarded", settings: config.Options{ContainmentRoot: root}},
		{name: "unguarded", settings: config.Options{ContainmentRoot: root, AcceptGaps: []core.Gap{core.GapMetadata, core.GapTruncate}}},
		{name: "isolated", settings: config.Options{ContainmentRoot: root, IsolateSignals: core.ModeAuto}},
		{name: "layered", settings: config.Options{ContainmentRoot: root, Namespaces: layerMode()}},
		{name: "watched", settings: config.Options{ContainmentRoot: root, OnRefusal: func(advice.Refusal) {}}},
	}
}

// layerMode makes sure that CI tries the namespace layer.
func layerMode() core.Mode {
	if os.Getenv("CI") == "true" {
		return core.ModeRequire
	}
	return core.ModeAuto
}

func inEveryWay(t *testing.T, f func(t *testing.T, w way, root string)) {
	inOwnPIDSpace(t, func(t *testing.T) {
		root := newRoot(t)
		for _, w := range append(containedWays(root), way{name: "unconfined"}) {
			t.Run(w.name, func(t *testing.T) { f(t, w, root) })
		}
	})
}

func labelled(label, root, script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir, cmd.Env = root, append(os.Environ(), labelVariable+label)
	// A command that is not contained is followed best when it leads a group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func expectNothingLeft(t *testing.T, label, root string) {
	t.Helper()
	if processes, dirs := runningWith(label), scratchLeft(root); len(processes)+len(dirs) > 0 {
		t.Errorf("left behind: %q and %q", processes, dirs)
	}
}

func TestCancellingSendsSIGTERMToAllAndWaitsForTheirCleanUp(t *testing.T) {
	inEveryWay(t, func(t *testing.T, w way, root string) {
		const script = `trap 'exit 0' TERM
			setsid sh -c 'trap "touch f; chmod 600 f && echo cleaned up; exit" TERM; sh -c "echo ready; exec sleep 600" & wait' & wait`
		cmd, out := labelled(w.name, root, script), newOutput()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = endlessInput(t), out, out
		w.settings.Grace = time.Hour
		ctx, cancel := context.WithCancelCause(t.Context())
		wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
		out.awaitReady(t)
		cause := errors.New("no longer wanted")
		cancel(cause)
		if err := inTime(t, wait); !errors.Is(err, cause) || !strings.Contains(out.text.String(), "cleaned up") {
			t.Errorf("got %v and %q", err, &out.text)
		}
		expectNothingLeft(t, w.name, root)
	})
}

func TestATimeoutKillsWhatIgnoresSIGTERM(t *testing.T) {
	inEveryWay(t, func(t *testing.T, w way, root string) {
		cmd := labelled(w.name, root, `trap '' TERM; sleep 600 & setsid sleep 600 & kill -STOP $$`)
		cmd.Stdout = newOutput()
		w.settings.Timeout, w.settings.Grace = 200*time.Millisecond, 50*time.Millisecond
		if err := inTime(t, must(Start(context.Background(), cmd, must(Plan(cmd, w.settings)))).Wait); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		expectNothingLeft(t, w.name, root)
	})
}

func TestCancellingEndsARunThatItsHostHasPaused(t *testing.T) {
	inEveryWay(t, func(t *testing.T, w way, root string) {
		cmd, out := labelled(w.name, root, "echo ready; exec sleep 600"), newOutput()
		cmd.Stdout = out
		ctx, cancel := context.WithCancel(t.Context())
		wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
		out.awaitReady(t)
		must(0, syscall.Kill(-cmd.Process.Pid, syscall.SIGSTOP))
		cancel()
		if err := inTime(t, wait); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		expectNothingLeft(t, w.name, root)
	})
}

func TestCancellingEndsOrphansWhenOsExecKillsTheCommandFirst(t *testing.T) {
	inOwnPIDSpace(t, func(t *testing.T) {
		root := newRoot(t)
		for _, w := range containedWays(root) {
			ctx, cancel := context.WithCancel(t.Context())
			cmd, out := exec.CommandContext(ctx, "/bin/sh", "-c", `(setsid sleep 600 &); echo ready; sleep 600`), newOutput()
			cmd.Env, cmd.Stdout = append(os.Environ(), labelVariable+w.name), out
			wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
			out.awaitReady(t)
			cancel()
			if err := inTime(t, wait); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", w.name, err)
			}
			expectNothingLeft(t, w.name, root)
		}
	})
}

func TestWaitReturnsThoughAStrangerHoldsThePipe(t *testing.T) {
	inEveryWay(t, func(t *testing.T, w way, root string) {
		cmd, out := labelled(w.name, root, `trap 'echo last words; exit' TERM; echo $$ ready; while :; do sleep 600 & wait; done`), newOutput()
		cmd.Stdout = out
		ctx, cancel := context.WithCancel(t.Context())
		wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
		out.awaitReady(t)
		pid, _, _ := strings.Cut(out.untilReady, " ")
		held := must(os.OpenFile("/proc/"+pid+"/fd/1", os.O_WRONLY, 0))
		defer held.Close()
		cancel()
		if err := inTime(t, wait); !errors.Is(err, context.Canceled) || !strings.HasSuffix(out.text.String(), "last words\n") {
			t.Errorf("got %v and %q", err, &out.text)
		}
	})
}

func TestSurvivorsAreEndedAndNamedOnlyIfAsked(t *testing.T) {
	inEveryWay(t, func(t *testing.T, w way, root string) {
		// Its name changes in the middle of the exec, before /proc shows its label. So wait until it sleeps.
		const script = `sleep 600 & until read pid name state rest </proc/$!/stat && [ "$name $state" = "(sleep) S" ]; do :; done; exit 3`
		for _, asked := range []bool{true, false} {
			var notices []string
			w.settings.EndSurvivors, w.settings.OnNotice = &asked, func(text string) { notices = append(notices, text) }
			cmd := labelled(w.name, root, script)
			stdout := must(cmd.StdoutPipe())
			ctx, cancel := context.WithCancel(t.Context())
			wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
			if asked { // the pipe must close before anyone waits
				must(0, inTime(t, func() error { _, err := io.ReadAll(stdout); return err }))
			}
			var exit *exec.ExitError
			if err := inTime(t, wait); !errors.As(err, &exit) || exit.ExitCode() != 3 {
				t.Errorf("got %v", err)
			}
			cancel() // too late to end anything
			named := strings.Contains(strings.Join(notices, "\n"), "left running: sleep (pid ")
			if ended := len(runningWith(w.name)) == 0; ended != asked || named != asked {
				t.Errorf("asked: %v; ended: %v; notices: %q", asked, ended, notices)
			}
		}
	})
}

func TestProcessesThatForkAsFastAsTheyCanAreEnded(t *testing.T) {
	inOwnPIDSpace(t, func(t *testing.T) {
		root := newRoot(t)
		for _, w := range containedWays(root) {
			for _, loop := range []string{`while :; do sleep 600 & done`, `hop() { hop & }; hop; exec sleep 600`} {
				cmd := labelled(w.name, root, `trap '' TERM; echo ready; `+loop)
				output, inherited, err := os.Pipe()
				must(0, err)
				cmd.Stdout, cmd.SysProcAttr, w.settings.Grace = inherited, nil, 10*time.Millisecond
				ctx, cancel := context.WithCancel(t.Context())
				wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
				must(0, inherited.Close())
				expectLine(t, bufio.NewReader(output), "ready")
				cancel()
				if err := inTime(t, wait); !errors.Is(err, context.Canceled) {
					t.Errorf("%s, %s: got %v", w.name, loop, err)
				}
				// No list would show a process that keeps changing its pid. Its pipe does.
				must(0, inTime(t, func() error { _, err := io.ReadAll(output); return err }))
			}
		}
	})
}

// unruly are commands that make their processes hard to find, or to end.
var unruly = []string{
	`exec sleep 600`,
	`sleep 600 & sleep 600`,
	`setsid sleep 600 & exec sleep 600`,
	`(setsid sh -c 'sleep 600 &' &); exec sleep 600`,
	`trap '' TERM HUP; (setsid sleep 600 &); kill -STOP $$; exec sleep 600`,
	`trap '' TERM; while :; do sleep 600 & sleep 0.01; done`,
	`trap 'setsid sleep 600 & exit' TERM; sleep 600 & wait`,
	`trap '' TERM; hop='sh -c "$0" "$0" &'; sh -c "$hop" "$hop"; exec sleep 600`,
	`trap '' TERM; while :; do chmod 700 "$TMPDIR"; mkdir -p "$TMPDIR/d"; done`,
}

// A bystander is a process that is younger than a run and not part of it. It
// notices SIGTERM and SIGCONT, and cannot answer after SIGSTOP or SIGKILL.
type bystander struct {
	input  io.WriteCloser
	output io.Reader
	wait   func() error
}

func startBystander(w way, contained bool) bystander {
	// It is an orphan in a session of its own, like the hardest of a run's processes.
	cmd := exec.Command("/bin/sh", "-c", `exec 3<&0; setsid sh -c 'trap exit TERM CONT; read line <&3 && echo untouched' &`)
	input, output := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	b := bystander{input: input, output: output, wait: cmd.Wait}
	if contained {
		b.wait = must(Start(context.Background(), cmd, must(Plan(cmd, w.settings)))).Wait
	} else {
		must(0, cmd.Start())
	}
	return b
}

func (b bystander) check() error {
	_, _ = fmt.Fprintln(b.input)
	answer, _ := io.ReadAll(b.output) // once it has gone, so that its temp directory goes too
	if err := b.wait(); err != nil || string(answer) != "untouched\n" {
		return fmt.Errorf("a bystander answered %q: %w", answer, err)
	}
	return nil
}

func TestCancellationsLeaveNothingAndTouchNoBystander(t *testing.T) {
	inOwnPIDSpace(t, func(t *testing.T) {
		root := newRoot(t)
		ways := containedWays(root)
		// Every process of every run inherits this pipe, so its end proves theirs.
		allGone, inherited, err := os.Pipe()
		must(0, err)
		inParallel(t, times(1000, 36), func(i int) {
			random := rand.New(rand.NewPCG(uint64(i), 2))
			w, script, label := ways[random.IntN(len(ways))], unruly[i%len(unruly)], fmt.Sprint(i)
			w.settings.Grace = 1 + time.Duration(random.Int64N(int64(20*time.Millisecond)))
			cmd := labelled(label, root, script)
			cmd.SysProcAttr.Setpgid = random.IntN(2) == 0
			cmd.Stdout, cmd.ExtraFiles = io.Discard, []*os.File{inherited}
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.Int64N(int64(60*time.Millisecond))))
			defer cancel()
			wait := must(Start(ctx, cmd, must(Plan(cmd, w.settings)))).Wait
			neighbour := startBystander(w, random.IntN(2) == 0)
			if err := inTime(t, wait); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("run %d, %s, %s: got %v", i, w.name, script, err)
			}
			if left := runningWith(label); len(left) > 0 {
				t.Errorf("run %d, %s, %s: left %q", i, w.name, script, left)
			}
			if err := inTime(t, neighbour.check); err != nil {
				t.Errorf("run %d, %s, %s: %v", i, w.name, script, err)
			}
		})
		must(0, inherited.Close())
		if err := inTime(t, func() error { _, err := io.ReadAll(allGone); return err }); err != nil {
			t.Error("a process of some run is still there")
		}
		expectServersToEnd(t)
		if left := scratchLeft(root); len(left) > 0 {
			t.Errorf("%d scratch directories were left", len(left))
		}
	})
}
