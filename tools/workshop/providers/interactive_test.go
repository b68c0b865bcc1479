//go:build providers && linux

package providers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var allTUIs = []cli{codexTUI, claudeTUI, geminiTUI, copilotTUI, opencodeTUI}

func TestInteractiveInAUsedHome(t *testing.T) {
	each(t, allTUIs, func(u *turn) {
		u.openCLI().firstTurn(false)
		u.leaveDaemonRunning()

		u.enterCheckout("second")
		t := u.openCLI(containRun...)
		t.acceptSetUp()
		prompt := t.firstTurn(true)
		u.openCLI(containRun...).repeatTurn(prompt)

		u.enterCheckout("third")
		u.openCLI().firstTurn(false)
	})
}

// A daemon that a contained run started would go on to confine the bare one.
func TestInteractiveForANewUser(t *testing.T) {
	newCodex := codexTUI
	newCodex.homeFiles = map[string]string{".codex/config.toml": codexConfig} // with its own sandbox on
	each(t, []cli{newCodex, claudeTUI}, func(u *turn) {
		t := u.openCLI(containRun...)
		t.acceptOffer()
		t.firstTurn(true)

		u.writeAll(u.home, codexTUI.homeFiles) // or that sandbox would stop the bare run's write
		u.enterCheckout("second")
		u.openCLI().firstTurn(false)
	})
}

// A first turn rewrites the most settings, and none of that may raise an alarm.
func TestInteractiveUnderDev(t *testing.T) {
	each(t, allTUIs, func(u *turn) {
		t := u.openCLI(containDev...)
		t.acceptSetUp()
		t.firstTurn(true)
	})
}

// acceptSetUp agrees to the one step that claude needs.
func (t *terminal) acceptSetUp() {
	t.Helper()
	if t.cli.name == "claude" {
		t.acceptOffer()
	}
}

func (t *terminal) acceptOffer() {
	t.Helper()
	t.await("the offer", func() bool { return t.shows("[y/N]") })
	t.tmux("send-keys", "y", "Enter")
}

// leaveDaemonRunning follows a bare turn. It fails if a provider that has a
// daemon is without one, since the test would then prove nothing about it.
func (u *turn) leaveDaemonRunning() {
	u.Helper()
	switch u.cli.name {
	case "codex":
		if r := u.execute("codex", "app-server", "daemon", "version"); !strings.Contains(r.stdout, `"running"`) {
			u.Fatalf("codex left no daemon: %v", r)
		}
	case "claude":
		u.newTask("")
		r := u.execute("claude", "--bg", "--dangerously-skip-permissions", prompt)
		eventually(*hangLimit, func() bool { return r.code != 0 || u.task.finished.Load() })
		u.wantWrites(r, false)
		if _, err := os.Stat(filepath.Join(u.home, ".claude", "daemon.lock")); err != nil {
			u.Fatalf("claude left no daemon: %v", err)
		}
	}
}
