//go:build providers && linux

package providers

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// keyPatience is how long a key may go without effect before it is pressed
// again. A provider drops the keys that come while it is drawing a new screen.
const keyPatience = 5 * time.Second

// A terminal is a tmux pane. tmux gives the command a pty, answers its queries
// as any terminal would, and can say what is on the screen.
type terminal struct {
	*turn
	socket string
	asked  []string // the questions that were answered
}

// A dialog is a menu that a provider shows before it takes a prompt.
type dialog struct{ question, answer string }

// open starts a command line in a new terminal, with a new task.
func (u *turn) open(argv ...string) *terminal {
	u.Helper()
	u.newTask("")
	t := &terminal{turn: u, socket: filepath.Join(u.dir, fmt.Sprintf("tmux-%d", u.tasks))}
	// env -i keeps the command from learning of this tmux, which is outside its boundary.
	t.tmux(slices.Concat(
		[]string{"-f", "/dev/null", "start-server", ";", "set-option", "-g", "remain-on-exit", "on", ";"},
		[]string{"new-session", "-d", "-x", "200", "-y", "50", "-c", u.root, "env", "-i", "TERM=xterm-256color"},
		u.env, argv)...)
	u.Cleanup(func() { t.tmux("kill-server") })
	return t
}

// openCLI opens the turn's provider behind the wrapper's words, if there are any.
func (u *turn) openCLI(wrapper ...string) *terminal {
	u.Helper()
	return u.open(u.commandLine(wrapper...)...)
}

func (t *terminal) tmux(args ...string) string {
	t.Helper()
	output, err := exec.Command("tmux", slices.Concat([]string{"-u", "-S", t.socket}, args)...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %q: %v: %s", args, err, output)
	}
	return string(output)
}

// String returns the screen.
func (t *terminal) String() string { return t.tmux("capture-pane", "-p", "-J") }

func (t *terminal) shows(text string) bool { return strings.Contains(t.String(), text) }

func (t *terminal) hasEnded() bool { return t.tmux("display-message", "-p", "#{pane_dead}") == "1\n" }

// await waits for something that needs the command to be running.
func (t *terminal) await(what string, holds func() bool) {
	t.Helper()
	held := false
	eventually(*hangLimit, func() bool {
		hadEnded := t.hasEnded()
		held = holds()
		return held || hadEnded
	})
	if !held {
		t.Fatalf("waited in vain for %s; the screen and what scrolled off it:\n%s", what, t.tmux("capture-pane", "-p", "-J", "-S", "-"))
	}
}

// press sends keys until they have had their effect.
func (t *terminal) press(effect func() bool, keys ...string) {
	t.Helper()
	t.await(fmt.Sprintf("the keys %q to work", keys), func() bool {
		if effect() {
			return true
		}
		t.tmux(append([]string{"send-keys"}, keys...)...)
		return eventually(keyPatience, effect)
	})
}

var selectedLine = regexp.MustCompile(`(?m)^[ │]*[❯›●] .*$`)

// selection returns the last line of the screen that has a menu's cursor.
func (t *terminal) selection() string {
	lines := selectedLine.FindAllString(t.String(), -1)
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}

func (t *terminal) answer(d dialog) {
	t.Helper()
	t.await("a menu", func() bool { return t.selection() != "" })
	isSelected := func() bool { return strings.Contains(t.selection(), d.answer) }
	// claude moves the cursor back if a key comes too soon after the menu.
	t.await("the cursor to stay", func() bool {
		t.press(isSelected, "Down")
		return !eventually(time.Second, func() bool { return !isSelected() })
	})
	t.press(func() bool { return !t.shows(d.question) || t.shows("is restarting") }, "Enter")
	t.asked = append(t.asked, d.question)
}

// awaitReady answers the provider's questions until it takes a prompt.
func (t *terminal) awaitReady() {
	t.Helper()
	dialogs := append([]dialog{t.cli.trust}, t.cli.dialogs...)
	t.await("the provider to be ready", func() bool {
		screen := t.String()
		for _, d := range dialogs {
			isNew := d.question != "" && !slices.Contains(t.asked, d.question)
			if isNew && strings.Contains(screen, d.question) {
				t.answer(d)
				return false
			}
		}
		return strings.Contains(screen, t.cli.ready)
	})
}

// trustFolder waits for the question that a new checkout brings. Some providers
// look ready for a moment before they ask it.
func (t *terminal) trustFolder() {
	t.Helper()
	if d := t.cli.trust; d.question != "" {
		t.await("the question of trust", func() bool { return t.shows(d.question) })
		t.answer(d)
	}
}

// typePrompt types a prompt that no earlier run has used, and returns it.
func (t *terminal) typePrompt() string {
	t.Helper()
	text := fmt.Sprintf("Do task %d now", t.tasks)
	t.press(func() bool { return t.shows(text) }, "-l", text)
	return text
}

// finishTurn submits the prompt, waits for the model's answer, and quits.
func (t *terminal) finishTurn(contained bool) {
	t.Helper()
	t.press(t.task.started.Load, "Enter")
	t.await("the model's answer", func() bool { return t.task.finished.Load() && t.shows(finalAnswer) })
	t.wantWrites(t, contained)
	t.quit()
	t.wantNoAlarm(t.String())
}

func (t *terminal) quit() {
	t.Helper()
	t.await("the provider to quit", func() bool {
		if t.hasEnded() {
			return true
		}
		// Most ask for a second Ctrl-C, which they miss if both come in one read.
		t.tmux("send-keys", "C-c")
		if !eventually(400*time.Millisecond, t.hasEnded) {
			t.tmux("send-keys", "C-c")
		}
		return eventually(keyPatience, t.hasEnded)
	})
}

// firstTurn runs a whole turn in a checkout that is new to the provider, and returns its prompt.
func (t *terminal) firstTurn(contained bool) string {
	t.Helper()
	t.trustFolder()
	t.awaitReady()
	text := t.typePrompt()
	t.finishTurn(contained)
	return text
}

// repeatTurn runs a turn with a prompt from the provider's history, and fails if
// the provider asks anything that an earlier run has answered.
func (t *terminal) repeatTurn(earlierPrompt string) {
	t.Helper()
	t.awaitReady()
	if len(t.asked) > 0 {
		t.Fatalf("the provider forgot the answers to %q", t.asked)
	}
	t.press(func() bool { return t.shows(earlierPrompt) }, "Up")
	t.finishTurn(true)
}
