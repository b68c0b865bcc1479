//go:build providers && linux

package providers

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTypingClaudeAfterSetup(t *testing.T) {
	t.Parallel()
	u := newTurn(t, claudeTUI)
	u.write(filepath.Join(u.home, ".bashrc"), "alias claude='claude --dangerously-skip-permissions'\n")
	succeed := func(argv ...string) result {
		t.Helper()
		r := u.execute(argv...)
		if r.code != 0 {
			t.Fatalf("%q: %v", argv, r)
		}
		return r
	}
	succeed("contain", "setup", "--yes")

	// These work in home, where no run does.
	shim := filepath.Join(u.home, ".local/state/contain/shims/bin/claude")
	if r := succeed("env", "-C", u.home, shim, "--version"); !regexp.MustCompile(`^\d+\.\d+`).MatchString(r.stdout) {
		t.Errorf("want a version, got %v", r)
	}
	for _, word := range []string{"update", "auth"} {
		if r := succeed("env", "-C", u.home, shim, word, "--help"); r.notices() != "contain: claude "+word+" starts no session, and runs unconfined\n" {
			t.Errorf("%s: %v", word, r)
		}
	}

	term := u.open("bash", "-i")
	term.tmux("send-keys", "claude; exit", "Enter")
	term.acceptOffer()
	term.firstTurn(true)

	succeed("contain", "undo", "--yes")
	if _, err := os.Stat(u.inside); err == nil {
		t.Error("undo left the turn's file")
	}
	succeed("contain", "allow", "--yes", filepath.Dir(u.outside))
	u.newTask("")
	u.wantCompleted(u.execute(append([]string{shim}, claude.args...)...), false)
}
