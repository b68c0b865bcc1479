//go:build providers && linux

package providers

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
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
	u.wantCompleted(u.execute(append([]string{u.shim()}, claude.args...)...), false)
}

func (u *turn) shim() string {
	return filepath.Join(u.home, ".local/state/contain/shims/bin", u.cli.name)
}

// They are tried in home, where a run would be refused.
func TestUpkeepAfterSetup(t *testing.T) {
	subcommands := map[string]string{"claude": "update auth", "codex": "update login", "copilot": "update login", "opencode": "upgrade auth"}
	each(t, []cli{claude, codex, copilot, opencode}, func(u *turn) {
		if r := u.execute("contain", "setup", "--yes"); r.code != 0 {
			u.Fatal(r)
		}
		if r := u.execute("env", "-C", u.home, u.shim(), "--version"); !regexp.MustCompile(`\d+\.\d+`).MatchString(r.stdout) {
			u.Errorf("want a version, got %v", r)
		}
		for word := range strings.FieldsSeq(subcommands[u.cli.name]) {
			if r := u.execute("env", "-C", u.home, u.shim(), word, "--help"); r.code != 0 || !strings.Contains(r.notices(), "runs unconfined") {
				u.Errorf("%s: %v", word, r)
			}
		}
	})
}
