//go:build linux || darwin

package ralphint

import (
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func TestSettingsForAllProjectsYieldToAProjects(t *testing.T) {
	w := newWorld(t)
	const text = `
[contain]
profile = "dev"
namespaces = "require"
isolate = ["sockets"]
checkpoint = false
with = ["go"]

[projects.p]
namespaces = "off"
end_survivors = false
with = ["npm"]

[providers.codex]
with = ["cargo"]
`
	o := w.options(text, Selection{Root: w.root})
	if o.Profile != ProfileDev || o.Namespaces != core.ModeRequire || o.IsolateSockets != core.ModeRequire ||
		o.Checkpoint != core.ModeOff || o.EndSurvivors != nil || !slices.Equal(o.Presets, []Preset{PresetGo}) {
		t.Errorf("with no project: %+v", o)
	}
	o = w.options(text, Selection{Root: w.root, Project: "p", Command: "codex"})
	if o.Profile != ProfileDev || o.Namespaces != core.ModeOff || *o.EndSurvivors ||
		!slices.Equal(o.Presets, []Preset{PresetCargo, PresetGo, PresetNpm}) {
		t.Errorf("with a project and a provider: %+v", o)
	}
}

func TestAProjectCoversItsWorktreesOnlyIfItSaysSo(t *testing.T) {
	w := newWorld(t)
	gitDir := w.home + "/main/.git/worktrees/tree"
	w.write(gitDir+"/commondir", "../..\n")
	w.write(gitDir+"/gitdir", w.root+"/.git\n")
	w.write(w.root+"/.git", "gitdir: "+gitDir+"\n")
	w.write(w.out+"/.git", "gitdir: "+gitDir+"\n") // a copy, which the git directory does not name
	for _, c := range []struct{ setting, root, want string }{
		{"", w.root, ""},
		{"worktrees = true", w.root, "p"},
		{"worktrees = true", w.home + "/main", "p"},
		{"worktrees = true", w.out, ""},
	} {
		if got := w.options("[projects.p]\nroot = '~/main'\n"+c.setting, Selection{Root: c.root}).Scope.ProjectID; got != c.want {
			t.Errorf("%+v: got the project %q", c, got)
		}
	}
}

func TestAWorktreeCannotLeaveItsProjectByLosingItsGitFile(t *testing.T) {
	w := newWorld(t)
	gitDir := w.home + "/main/.git/worktrees/tree"
	w.write(gitDir+"/commondir", "../..\n")
	w.write(gitDir+"/gitdir", w.root+"/.git\n")
	c, err := w.load("[projects.p]\nroot = '~/main'\nworktrees = true\nprotect = ['ci']")
	w.must(err)
	if _, err := c.Options(Selection{Root: w.root}); err == nil || !strings.Contains(err.Error(), "git worktree repair") {
		t.Errorf("in the damaged worktree: got %v", err)
	}
	for _, s := range []Selection{{Root: w.root, Project: "p"}, {Root: w.out}} {
		if _, err := c.Options(s); err != nil {
			t.Errorf("%+v: got %v", s, err)
		}
	}
}

func TestValuesMatchInAnyCase(t *testing.T) {
	w := newWorld(t)
	const text = `
[contain]
profile = "Dev"
scratch = "INSIDE"
namespaces = "Require"
isolate = ["Sockets"]
checkpoint = "Auto"
with = ["Go"]
accept_gaps = ["Truncate"]

[providers.codex]
with = ["NPM"]
`
	o := w.options(text, Selection{Root: w.root, Command: "codex"})
	if o.Profile != ProfileDev || o.Scratch != ScratchInside || o.Namespaces != core.ModeRequire ||
		o.IsolateSockets != core.ModeRequire || o.Checkpoint != core.ModeAuto ||
		!slices.Equal(o.Presets, []Preset{PresetNpm, PresetGo}) || !slices.Equal(o.AcceptGaps, []core.Gap{core.GapTruncate}) {
		t.Errorf("got %+v", o)
	}
}

func TestABadValueRefusesTheFile(t *testing.T) {
	w := newWorld(t)
	for _, line := range []string{
		"profile = 'develop'", "scratch = 'out'", "namespaces = 2", "isolate = ['signal']", "checkpoint = 'sure'",
		"protect = '.git'", "sockets = '/run/x'", "with = 'go'", "end_survivors = 'auto'",
	} {
		for _, table := range []string{"contain", "projects.p"} {
			key := table + "." + strings.Fields(line)[0]
			if _, err := w.load("[" + table + "]\n" + line); err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("[%s] %s: got %v", table, line, err)
			}
		}
	}
}
