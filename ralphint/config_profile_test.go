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

func TestAMistakenRestrictionStopsOnlyTheRunsThatUseIt(t *testing.T) {
	w := newWorld(t)
	for _, line := range []string{"protect = '.git'", "namespaces = true", "isolate = ['signal']", "checkpoint = 'yes'"} {
		c, err := w.load("[projects.p]\n" + line)
		w.must(err)
		if _, err := c.Options(Selection{Root: w.root}); err != nil {
			t.Errorf("%s: another project's run gave %v", line, err)
		}
		key := "projects.p." + strings.Fields(line)[0]
		if _, err := c.Options(Selection{Root: w.root, Project: "p"}); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
