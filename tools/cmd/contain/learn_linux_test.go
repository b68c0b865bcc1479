package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestLearnPutsStateBackWhenStoppedInATrial(t *testing.T) {
	needContainment(t)
	// Only the trial finds the mark of round 2 and no grant. It waits for the file go.
	const script = `mkdir -p ~/.tool && echo saved >~/.tool/x && touch passed && exit
test -e passed && echo waiting && until test -e go; do sleep 0.05; done; false`
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE} {
		t.Run(sig.String(), func(t *testing.T) {
			w, err := newWorld(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command("contain", "learn", "--yes", "--provider", "tool", "--", "sh", "-c", script)
			// A closed pipe may be noticed only in the next trial, whose files are then kept in contain's state.
			cmd.Dir, cmd.Env = w.root, append(w.env(), "XDG_STATE_HOME="+w.out)
			stderr, _ := cmd.StderrPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			for lines := bufio.NewScanner(stderr); lines.Scan(); {
				if lines.Text() == "waiting" {
					break
				}
			}
			if sig == syscall.SIGPIPE {
				stderr.Close()
				err = os.WriteFile(w.root+"/go", nil, 0o600)
			} else if err = cmd.Process.Signal(sig); err == nil {
				_, err = io.Copy(io.Discard, stderr) // ends only once the command is gone too
			}
			_ = cmd.Wait()
			saved, _ := os.ReadFile(w.home + "/.tool/x")
			if entries, _ := os.ReadDir(w.home); err != nil || !cmd.ProcessState.Exited() || string(saved) != "saved\n" || len(entries) != 1 {
				t.Errorf("%v (%v); home holds %v, with %q", cmd.ProcessState, err, entries, saved)
			}
		})
	}
}
