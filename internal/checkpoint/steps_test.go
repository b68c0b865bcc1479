//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/internal/checkpoint/store"
)

// An agent is a run that has hooks.
type agent struct {
	world
	*Run
}

func (w world) startAgent() agent {
	request := w.request()
	request.IsAgent = true
	run, err := Save(w.Context(), request)
	w.Must(err)
	w.Cleanup(run.Release)
	return agent{w, run}
}

func (a agent) mark(cause store.Cause, text string) {
	a.Helper()
	_, err := a.Save(a.Context(), SaveRequest{Cause: cause, Text: text})
	a.Must(err)
}

// play takes the agent's turns and the user's work between them, by turns.
func (a agent) play(scripts ...string) {
	a.Helper()
	for i, script := range scripts {
		if i%2 == 0 {
			a.mark(store.Prompt, script)
		}
		a.sh(script)
		if i%2 == 0 {
			a.mark(store.Idle, "")
		}
	}
}

const commit = "git add -A; git commit -qm "

func TestUndoingARunLeavesTheUsersWork(t *testing.T) {
	for _, c := range []struct {
		name              string
		turns             []string
		left, check, want string
	}{
		{name: "another file", turns: []string{"echo 1 >b", "echo me >notes; touch src/me", "rm src/a"}, check: "cat b notes src/*", want: "b\nme\ntwo"},
		{name: "after the agent", turns: []string{"echo 1 >b", "echo me >>b"}, left: "b", check: "cat b", want: "1\nme"},
		{name: "before the agent", turns: []string{"true", "echo me >b", "echo 2 >b"}, check: "cat b", want: "me"},
		{name: "between two edits", turns: []string{"echo 1 >b", "echo me >b", "echo 2 >b"}, left: "b", check: "cat b", want: "me"},
		{name: "in a directory that comes and goes", turns: []string{"mkdir d; touch d/1", "echo me >d/me", "rm -r d"}, check: "ls d", want: "me"},
		{name: "a database", turns: []string{"echo 1 >db", "echo me >db-wal", "echo 2 >db-wal"}, left: "db", check: "cat db*", want: "1\nme"},
		{
			name: "an editor's git", turns: []string{"echo 1 >b;" + commit + "1", "touch -t 203001010000 b; git status; git update-ref refs/remotes/o/main HEAD", "echo 2 >b;" + commit + "2"},
			check: "git log --format=%s; git status --short; git log -1 --format=%s o/main", want: "two\none\n?? notes\n1",
		},
		{
			name: "a commit between two", turns: []string{"echo 1 >b;" + commit + "1", "echo me >b;" + commit + "me; git gc -q", "echo 2 >b;" + commit + "2"},
			left: ".git/refs b", check: "git log --format=%s; git status --short", want: "me\n1\ntwo\none",
		},
		{
			name: "a transcript of this very run", turns: []string{"mkdir ~/.claude; seq 2 >~/.claude/t", "", "seq 3 >~/.claude/t", "", "rm ~/.claude/t"},
			check: "cat ~/.claude/t", want: "1\n2\n3",
		},
		{name: "the agent's own lock", turns: []string{"mkdir -p ~/.claude/a.lock", "rmdir ~/.claude/a.lock", "mkdir ~/.claude/a.lock; echo 1 >b"}, check: "cat b", want: "b"},
		{
			name: "settings that the agent rewrites while idle", check: "cd ~/.claude; grep -o 'mine\\|planted' settings.json", want: "mine",
			turns: []string{
				`mkdir ~/.claude; echo '{"hooks": "planted"}' >~/.claude/settings.json`,
				`echo '{"hooks": "planted", "theme": "mine"}' >~/.claude/settings.json`,
				`echo '{"hooks": "planted", "theme": "mine", "tips": 1}' >~/.claude/settings.json`,
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newRepo(t).startAgent()
			a.play(c.turns...)
			a.finish(a.Run)
			if _, left := a.undo(a.ID); left != c.left {
				t.Errorf("left alone %q, want %q", left, c.left)
			}
			a.expect("git fsck --no-dangling;"+c.check, c.want)
		})
	}
}

func TestAPromptIsUndoneWhileTheAgentIsOpen(t *testing.T) {
	a := newWorld(t).startAgent()
	a.play("echo 1 >first", "", "rm first", "echo me >mine", "echo 3 >third")
	if id, _ := a.undo(a.ID + ".2"); id != a.ID+".5" {
		t.Errorf("the undo is called %s", id)
	}
	a.expect("cat *", "1\nme\n3")
	a.undo(a.ID, "--last")
	a.expect("ls", "first\nmine")
	a.undo(a.ID, "--last")
	a.expect("ls", "mine")
	a.undo(a.ID + ".7")
	a.expect("ls", "first\nmine")
}

func TestOverlappingRunsDoNotUndoEachOther(t *testing.T) {
	w := newWorld(t)
	one, other := w.startAgent(), w.startAgent()
	one.play("touch ones")
	other.play("touch others")
	// Now both are at work.
	one.mark(store.Prompt, "")
	other.mark(store.Prompt, "")
	w.sh("touch whose")
	w.finish(one.Run)
	if _, left := w.undo(one.ID); left != "whose" {
		t.Errorf("left alone %q", left)
	}
	w.expect("ls", "others\nwhose")
	w.undo(one.ID, "--force")
	w.expect("ls", "others")
}

func TestAKilledRunEndsAtItsLastStep(t *testing.T) {
	a := newWorld(t).startAgent()
	a.sh("touch runs")
	a.mark(store.Quiet, "")
	a.Release()
	a.sh("touch later")
	a.undo(a.ID)
	a.expect("ls", "later")
	a.undo(a.ID + ".2")
	a.expect("ls", "")
}

func TestOldStepsAreThinned(t *testing.T) {
	a := newWorld(t).startAgent()
	for prompt := range 2 {
		a.mark(store.Prompt, "")
		for step := range 3 {
			a.sh(fmt.Sprintf("touch f%d%d", prompt, step))
			a.mark(store.Command, "")
		}
	}
	a.finish(a.Run)
	for _, c := range []struct {
		days int
		want string
	}{{6, "1:1 2:1 3:1 4:1 5:1 6:1"}, {2, "3:3 6:3"}} {
		a.age(day * time.Duration(c.days))
		h := a.open()
		h.thinOld()
		steps, err := h.Timeline(t.Context(), h.All()[0])
		h.Close()
		a.Must(err)
		var got []string
		for _, span := range steps {
			if span.IsStep() {
				got = append(got, fmt.Sprint(span.Steps, ":", span.Counts.Added))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("the steps are %s, want %s", got, c.want)
		}
	}
	a.undo(a.ID + ".6")
	a.expect("ls | xargs", "f00 f01 f02")
}

func TestRandomStepsGoBackOneByOne(t *testing.T) {
	for seed := range *seeds / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			v.Write("$O/granted/f", "granted\n")
			a := v.startAgent()
			pictures := map[int]picture{}
			for range 6 {
				before := v.picture(v.Root)
				for range 6 {
					v.changeFile(false)
				}
				saved, err := a.Save(t.Context(), SaveRequest{Cause: store.Quiet})
				v.Must(err)
				pictures[saved.Step] = before
			}
			for step := 6; step > 0; step -= 1 + v.IntN(2) {
				if pictures[step] == nil {
					continue
				}
				if _, left := v.undo(fmt.Sprint(a.ID, ".", step), "--since"); left != "" {
					t.Errorf("left alone %q", left)
				}
				v.expectPicture(v.Root, pictures[step])
			}
		})
	}
}

func TestAShellsWorkIsNoPartOfItsAgentsLastPrompt(t *testing.T) {
	w := newWorld(t)
	shell := agent{w, w.save()}
	defer shell.Release()
	shell.play("touch agents", "touch shells")
	w.undo(shell.ID, "--last")
	w.expect("ls", "agents")
	w.undo(shell.ID, "--last")
	w.expect("ls", "")
}
