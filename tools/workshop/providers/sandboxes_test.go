//go:build providers && linux

package providers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The real CLI is the judge: the notice must be there exactly if the command did not run.
func TestSandboxNoticesAreTrue(t *testing.T) {
	const (
		config  = "home/.codex/config.toml"
		off     = "sandbox_mode = 'danger-full-access'\n"
		enabled = `{"sandbox": {"enabled": true}}`
		trusted = "[projects.'$ROOT']\ntrust_level = 'trusted'\n"
	)
	type files = map[string]string
	t.Parallel()
	for name, c := range map[string]struct {
		cli   cli
		files files
		runs  bool
	}{
		"codex by default":        {cli: codexBase},
		"codex advised":           {cli: codex, runs: true},
		"codex config":            {cli: codexBase, files: files{config: off}, runs: true},
		"codex permissions":       {cli: codexBase, files: files{config: "default_permissions = ':danger-full-access'"}, runs: true},
		"codex profile":           {cli: codexBase.with("-p", "x"), files: files{"home/.codex/x.config.toml": off}, runs: true},
		"codex ignoring config":   {cli: codexBase.with("--ignore-user-config"), files: files{config: off}},
		"codex approving":         {cli: codexBase.with("--approve-for-me"), files: files{config: off}},
		"codex trusted project":   {cli: codexBase, files: files{config: off + trusted, "root/.codex/config.toml": "sandbox_mode = 'workspace-write'"}},
		"codex untrusted project": {cli: codexBase, files: files{"root/.codex/config.toml": off}},
		"claude settings":         {cli: claude, files: files{"home/.claude/settings.json": enabled}},
		"claude flag":             {cli: claude.with("--settings", enabled)},
		"gemini with a comment":   {cli: gemini, files: files{"home/.gemini/settings.json": `{/* on */ "security": {"toolSandboxing": true}}`}},
		"copilot flag":            {cli: copilot.with("--sandbox")},
		"copilot settings":        {cli: copilot, files: files{"home/.copilot/settings.json": enabled}},
		"copilot advised":         {cli: copilot.with("--no-sandbox"), files: files{"home/.copilot/settings.json": enabled}, runs: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newTurn(t, c.cli)
			for path, text := range c.files {
				u.write(filepath.Join(u.dir, path), strings.ReplaceAll(text, "$ROOT", u.root))
			}
			r := u.run(containRun...)
			u.wantFiles(r, c.runs, false)
			if !u.task.finished.Load() {
				t.Fatalf("the turn never came to its command: %v", r)
			}
			if hasNotice := strings.Contains(r.notices(), "own sandbox"); hasNotice == c.runs {
				t.Errorf("the command ran: %t; there was a notice: %t\n%v", c.runs, hasNotice, r)
			}
		})
	}
}

// Without this, the failures above might be the machine's and not the boundary's.
func TestCodexSandboxWorksWithoutContain(t *testing.T) {
	t.Parallel()
	u := newTurn(t, codexBase.with("-s", "workspace-write"))
	u.wantFiles(u.run(), true, false)
}

func TestGeminiNeverReachesDocker(t *testing.T) {
	t.Parallel()
	u := newTurn(t, gemini)
	called := filepath.Join(u.root, "docker-was-called")
	docker := filepath.Join(u.dir, "bin", "docker")
	u.write(docker, "#!/bin/sh\ntouch "+called+"\nexit 1\n")
	must(t, os.Chmod(docker, 0o700))
	u.env = append(u.env, "PATH="+filepath.Dir(docker)+":"+os.Getenv("PATH"))
	u.write(u.home+"/.gemini/settings.json", `{"tools": {"sandbox": true}} // mine`)

	if r := u.run(containRun...); r.code != 125 || !strings.Contains(r.notices(), "GEMINI_SANDBOX=false") {
		t.Errorf("want a refusal that names the fix, got %v", r)
	}
	u.wantCompleted(u.run("env", "GEMINI_SANDBOX=false", "contain", "run", "--"), true)
	if _, err := os.Stat(called); err == nil {
		t.Fatal("a contained gemini called docker")
	}
	r := u.run()
	if _, err := os.Stat(called); err != nil {
		t.Fatalf("the control did not call docker: %v", r)
	}
}
