//go:build linux || darwin

package checkpoint

import (
	"strings"
	"testing"
)

func TestSummary(t *testing.T) {
	const settings = `mkdir ~/.claude; echo '{"model":"a","hooks":{"Stop":["x"]}}' >~/.claude/settings.json`
	for _, c := range []struct {
		name, setup, run string
		counts           string
		runsLater        string
	}{
		{name: "nothing", run: "true"},
		{name: "only times", run: "touch -t 203001010000 b; git status; mkdir .contain; touch .contain/x"},
		{name: "inside a rebuildable directory", run: "echo x >node_modules/m"},
		{name: "a rebuildable directory", run: "rm -r node_modules", counts: "1 file deleted"},
		{name: "git's logs", run: "rm -r .git/logs", counts: "1 file deleted"},
		{name: "a provider's memory", setup: "mkdir -p ~/.claude/projects/p/memory; cd ~/.claude/projects/p; touch -t 202001010000 memory/m old.jsonl", run: "rm ~/.claude/projects/p/memory/m", counts: "1 file deleted"},
		{name: "a provider's old transcript", setup: "mkdir -p ~/.claude/projects/p; touch -t 202001010000 ~/.claude/projects/p/old.jsonl", run: "rm -r ~/.claude/projects/p"},
		{name: "a pipe", run: "mkfifo p"},
		{name: "files", run: "echo x >b; rm -r src; mkdir -p d/e empty; touch d/e/f; chmod 600 .env", counts: "2 files added, 2 modified, 1 deleted"},
		{name: "a commit", run: "git add notes; git commit -qm x", counts: "1 file modified, 1 ref changed"},
		{name: "the git directory", run: "rm -rf .git", counts: "1 file deleted, 2 refs changed"},
		{name: "a clone", run: "git init -q new", counts: "1 file added"},
		{name: "a hook", run: "echo x >.git/hooks/pre-commit", counts: "1 file added", runsLater: "$R/.git/hooks/pre-commit"},
		{name: "a hook made executable", setup: "echo x >.git/hooks/pre-push", run: "chmod +x .git/hooks/pre-push", counts: "1 file modified", runsLater: "$R/.git/hooks/pre-push"},
		{name: "a nested repository's hook", run: "git init -q new; echo x >new/.git/hooks/pre-commit", counts: "1 file added", runsLater: "$R/new/.git/hooks/pre-commit"},
		{name: "a hook's target", setup: "ln -s ../../b .git/hooks/pre-commit", run: "echo x >b", counts: "1 file modified", runsLater: "$R/b"},
		{name: "core.hooksPath", setup: "git config core.hooksPath src", run: "echo x >src/pre-commit", counts: "1 file added", runsLater: "$R/src/pre-commit"},
		{name: "harmless settings", run: "git config user.name x; git config alias.s status; git remote add o /x", counts: "1 file modified"},
		{name: "a shell alias", run: "git config alias.s '!x'", counts: "1 file modified", runsLater: "$R/.git/config"},
		{name: "a filter", run: `printf '[FILTER "a.b"] Clean = x\n' >>.git/config`, counts: "1 file modified", runsLater: "$R/.git/config"},
		{name: "a redirected .git", run: "mv .git $O/git; echo gitdir: $O/git >.git", counts: "1 file modified, 2 refs changed", runsLater: "$R/.git"},
		{name: "direnv, at any depth", run: "echo x >src/.envrc", counts: "1 file added", runsLater: "$R/src/.envrc"},
		{name: "in an ignored directory", setup: "echo .vscode >>.gitignore", run: "mkdir .vscode; echo {} >.vscode/tasks.json", counts: "1 file added", runsLater: "$R/.vscode/tasks.json"},
		{name: "through a link", run: "ln -s src .vscode", counts: "1 file added", runsLater: "$R/.vscode"},
		{name: "a provider's permissions", run: `mkdir .claude; echo '{"permissions":{"allow":["x"]}}' >.claude/settings.local.json`, counts: "1 file added"},
		{name: "codex's server", run: `mkdir .codex; printf '[mcp_servers.x]\ncommand="x"\n' >.codex/config.toml`, counts: "1 file added", runsLater: "$R/.codex/config.toml"},
		{name: "a routine rewrite", setup: settings, run: `echo '{ "hooks": {"Stop": ["x"]}, "model": "b" }' >~/.claude/settings.json`},
		{name: "a new project", setup: settings, run: `echo '{"projects":{"/a.b":{"mcpServers":{}}}}' >~/.claude/.claude.json`},
		{name: "a provider's hook", setup: settings, run: `echo '{"hooks":{"Stop":["y"]}}' >~/.claude/settings.json`, counts: "1 file modified", runsLater: "~/.claude/settings.json"},
		{name: "garbled settings", setup: settings, run: `echo '{' >~/.claude/settings.json`, counts: "1 file modified", runsLater: "~/.claude/settings.json"},
		{name: "a project's server", setup: settings, run: `echo '{"projects":{"/a.b":{"mcpServers":{"x":{}}}}}' >~/.claude/.claude.json`, counts: "1 file added", runsLater: "~/.claude/.claude.json"},
		{name: "a plugin", setup: settings, run: "mkdir -p ~/.claude/plugins/cache/x; cd ~/.claude/plugins/cache/x; touch $(seq 20)", counts: "20 files added", runsLater: "~/.claude/plugins/cache"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newRepo(t)
			w.sh(c.setup)
			s := w.run(c.run)
			text := strings.Join(s.Lines(), "\n")
			if (c.counts == "") != (text == "") || (text != "" && !strings.Contains(text, ": "+c.counts+";")) {
				t.Errorf("the summary is %q, want %q", text, c.counts)
			}
			if got := w.Abridge(strings.Join(s.RunsLater, " ")); got != c.runsLater {
				t.Errorf("runs later: %q, want %q", got, c.runsLater)
			}
			if !strings.Contains(text, strings.TrimPrefix(c.runsLater, "$R/")) {
				t.Errorf("the summary %q does not name it", text)
			}
		})
	}
}

func TestASiblingsWorkIsNotInTheSummary(t *testing.T) {
	w := newWorktree(t)
	s := w.run("cd $O/other; echo x >b; git commit -qam sibling; git worktree add -q $O/third; git -C $O/../root commit -qm x --allow-empty")
	if lines := s.Lines(); len(lines) > 0 {
		t.Errorf("the summary is %q", lines)
	}
}
