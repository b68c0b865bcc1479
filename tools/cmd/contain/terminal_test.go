//go:build linux || darwin

package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminal is a program on a pty, and what it has printed.
type terminal struct {
	*testing.T
	world
	cmd    *exec.Cmd
	pty    *os.File
	output chan string
	unread string
}

func openTerminal(t *testing.T, name string, args ...string) *terminal {
	t.Helper()
	t.Parallel()
	needContainment(t)
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name, "is not installed")
	}
	w, err := newWorld(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return startTerminal(t, w, w.env(), name, args...)
}

func startTerminal(t *testing.T, w world, env []string, name string, args ...string) *terminal {
	t.Helper()
	term := &terminal{T: t, world: w, cmd: exec.Command(name, args...), output: make(chan string, 1024)}
	term.cmd.Dir, term.cmd.Env = w.root, append(env, "TERM=xterm", "PS1=ready> ", "HISTFILE=/dev/null")
	var err error
	if term.pty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 40, Cols: 200}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.cmd.Wait()
		term.pty.Close()
	})
	go func() {
		defer close(term.output)
		for buf := make([]byte, 4096); ; {
			n, err := term.pty.Read(buf)
			if term.output <- string(buf[:n]); err != nil {
				return
			}
		}
	}()
	return term
}

func openShell(t *testing.T) *terminal { return openTerminal(t, "bash", "--norc", "--noprofile", "-i") }

func (t *terminal) send(keys string) {
	if _, err := t.pty.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

// expect waits for pattern, and returns the output up to its end.
func (t *terminal) expect(pattern string) string {
	t.Helper()
	for deadline, re := time.After(time.Minute), regexp.MustCompile(pattern); ; {
		if at := re.FindStringIndex(t.unread); at != nil {
			seen := t.unread[:at[1]]
			t.unread = t.unread[at[1]:]
			return seen
		}
		select {
		case text, open := <-t.output:
			if !open {
				t.Fatalf("the terminal closed before %q; it showed %q", pattern, t.unread)
			}
			t.unread += text
		case <-deadline:
			t.Fatalf("no %q in %q", pattern, t.unread)
		}
	}
}

func linuxOnly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports refusals as they happen")
	}
}

func TestJobControl(t *testing.T) {
	term := openShell(t)
	const script = `trap 'echo size $(stty size)' WINCH
trap 'echo resumed' CONT
trap 'n=$((n+1)); echo caught' INT
echo started
while [ ! -e done ]; do sleep 0.05; done
echo "interrupts: $n"`
	if err := os.WriteFile(term.root+"/job.sh", []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	term.send("contain run -- bash job.sh\n")
	term.expect("started")
	term.send("\x1a")
	term.expect("Stopped")
	term.send("fg\n")
	term.expect("resumed")
	if err := pty.Setsize(term.pty, &pty.Winsize{Rows: 33, Cols: 99}); err != nil {
		t.Fatal(err)
	}
	term.expect("size 33 99")
	term.send("\x03")
	term.expect("caught")
	time.Sleep(300 * time.Millisecond) // room for a second, relayed interrupt to show
	if err := os.WriteFile(term.root+"/done", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	term.expect(`interrupts: 1\r`)
}

func TestDeathBySignal(t *testing.T) {
	term := openTerminal(t, "contain", "run", "--", "sh", "-c", "kill -USR1 $$")
	term.expect("--explain")
	_ = term.cmd.Wait()
	if status := term.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGUSR1 {
		t.Errorf("contain ended with %v, want SIGUSR1", term.cmd.ProcessState)
	}
}

func TestOnlyAFailurePointsToExplain(t *testing.T) {
	term := openTerminal(t, "sh", "-c", "contain run true; contain run --explain false; echo then; contain run false")
	if before := term.expect("then"); strings.Contains(before, "--explain") {
		t.Errorf("needless hint in %q", before)
	}
	term.expect("contain: the command failed.*--explain")
}

func TestExplainReportsAnInterruptedRun(t *testing.T) {
	linuxOnly(t)
	for name, c := range map[string]struct{ trap, header string }{
		"ends":    {"", "1 change refused\r"},
		"ignores": {"trap '' INT;", "1 change refused so far"},
	} {
		t.Run(name, func(t *testing.T) {
			term := openTerminal(t, "contain", "run", "--explain", "--", "sh", "-c", c.trap+"touch $O/new; echo hanging; read line")
			term.expect("hanging")
			term.send("\x03")
			term.expect(c.header)
			term.expect("create .*/out/new")
		})
	}
}

func TestExplainKeepsNohup(t *testing.T) {
	term := openTerminal(t, "sh", "-c", `trap '' HUP; exec contain run --explain -- sh -c 'kill -HUP $$; echo survived'`)
	term.expect("survived")
}

func TestColourHonoursNoColor(t *testing.T) {
	term := openTerminal(t, "sh", "-c", "NO_COLOR=1 contain doctor; contain doctor")
	if plain := term.expect("works here"); strings.Contains(plain, "\x1b") {
		t.Errorf("colour under NO_COLOR: %q", plain)
	}
	term.expect("\x1b\\[32mrefused")
}

func TestLearnAsks(t *testing.T) {
	linuxOnly(t)
	for name, c := range map[string]struct{ keys, want string }{
		"yes":       {"y\n", `write_paths = \["~/.tool"\]`},
		"no":        {"\n", "declined, and still refused"},
		"end":       {"\x04", `^ ?\r\ncontain: declined`},
		"interrupt": {"\x03", "contain: interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			term := openTerminal(t, "contain", "learn", "--provider", "tool", "--", "sh", "-c", "mkdir -p ~/.tool && touch ~/.tool/x")
			term.expect(`allow changes in ~/.tool\? \[y/N\]`)
			term.send(c.keys)
			term.expect(c.want)
			if _, err := os.Stat(term.home + "/.tool"); (err == nil) != (name == "yes") {
				t.Errorf("~/.tool: %v", err)
			}
		})
	}
}

func TestLearnEndsItsGroupOnInterrupt(t *testing.T) {
	linuxOnly(t)
	// cat ends only once the background sleep has let go of the pipe.
	term := openTerminal(t, "sh", "-c", `trap : INT; contain learn --yes --provider tool -- sh -c 'sleep 600 & echo waiting; wait' 2>&1 | (trap '' INT; cat); echo closed`)
	term.expect("waiting")
	term.send("\x03")
	term.expect("interrupted(?s:.*)closed")
}

func TestCompletion(t *testing.T) {
	for shell, c := range map[string]struct {
		args []string
		load string
	}{
		"bash": {[]string{"--norc", "--noprofile", "-i"}, `eval "$(contain completion bash)"`},
		// As near as a newer bash comes to the 3.2 of macOS.
		"bash without compopt": {[]string{"--norc", "--noprofile", "-i"}, `enable -n compopt; eval "$(contain completion bash)"`},
		"zsh":                  {[]string{"-f", "-i"}, "autoload compinit; compinit -u -D; source <(contain completion zsh)"},
		"fish":                 {[]string{"--no-config", "--private", "-i"}, "contain completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			term := openTerminal(t, strings.Fields(shell)[0], c.args...)
			stub := `contain() { echo "got:" "$@"; }`
			if shell == "fish" {
				stub = `function contain; echo "got:" $argv; end`
			}
			term.send(c.load + "; " + stub + "; touch unique-file; mkdir doctor cargo unusual; echo load''ed\r")
			term.expect("loaded")
			for typed, want := range map[string]string{
				"doc\t":                     "doctor",
				"run --expl\t":              "run --explain",
				"learn --with car\t":        "learn --with cargo",
				"policy --accept-gap=met\t": "policy --accept-gap=metadata",
				"run --config uniq\t":       "run --config unique-file",
				"run --root unus\tx":        "run --root unusual/x",
				"run -- printen\t":          "run -- printenv",
				"completion z\t":            "completion zsh",
			} {
				term.send("contain " + typed + "\r")
				if got := term.expect(`got: .*\r`); !strings.HasSuffix(got, "got: "+want+"\r") {
					t.Errorf("%q gave %q, want %q", typed, got, want)
				}
			}
		})
	}
}
