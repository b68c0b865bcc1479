//go:build linux || darwin

package catalog

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/contain/contain/internal/testworld"
)

func TestNotices(t *testing.T) {
	const (
		config  = "~/.codex/config.toml"
		off     = "sandbox_mode = 'danger-full-access'\n"
		claude  = "CLAUDE_CONFIG_DIR=$O claude"
		enabled = `{"sandbox": {"enabled": true}}`
	)
	notices := func(_ Call, v Verdict) string { return strings.Join(v.Notices, "\n") }
	checkCases(t, notices, []bindingCase{
		{line: "codex exec hi", want: "-s danger-full-access"},
		{line: "codex exec -s danger-full-access hi"},
		{line: "codex exec --sandbox=danger-full-access hi"},
		{line: "codex exec -sdanger-full-access hi"},
		{line: "codex --dangerously-bypass-approvals-and-sandbox"},
		{line: `codex exec -c sandbox_mode="danger-full-access"`},
		{line: "codex -m x mcp list"},
		{line: "codex exec login", want: "own sandbox"},
		{line: "codex exec -- --help", want: "own sandbox"},
		{line: "codex", file: config, text: off},
		{line: "codex", file: config, text: "default_permissions = ':danger-full-access'"},
		{line: "codex", file: config, text: "sandbox_mode = 'read-only' # not danger-full-access", want: "own sandbox"},
		{line: "codex", file: config, text: off + strings.Repeat("[[a]]\n", 5000), want: "own sandbox"},
		{line: "codex -s read-only", file: config, text: off, want: "own sandbox"},
		{line: "codex --approve-for-me", file: config, text: off, want: "own sandbox"},
		{line: "codex exec --ignore-user-config", file: config, text: off, want: "own sandbox"},
		{line: "codex -p x", file: "~/.codex/x.config.toml", text: off},
		{line: "codex -p x", file: config, text: "[profiles.x]\n" + off},
		{line: "codex", file: config, text: "[profiles.x]\n" + off, want: "own sandbox"},
		{line: "codex exec", file: "$R/.codex/config.toml", text: off, want: "own sandbox"},
		{line: "codex exec --trust", file: "$R/.codex/config.toml", text: off},
		{line: "codex --yolo", file: "~/.codex/environments.toml", text: "[[environments]]\nid = 'a'", want: "environments"},
		{line: "provider=codex firejail codex --yolo", want: `cannot tell which arguments of "firejail" go to codex`},

		{line: "claude", want: "echo {} > ~/.claude/.config.json"},
		{line: "claude", file: "~/.claude.json", want: "mv ~/.claude.json ~/.claude/.config.json"},
		{line: "claude", file: "~/.claude/.config.json"},
		{line: "claude --version"},
		{line: claude + " -p"},
		{line: claude + " -p", file: "$R/.claude/settings.json", text: enabled, want: "sandbox.enabled"},
		{line: claude + " -p --setting-sources user", file: "$R/.claude/settings.json", text: enabled},
		{line: claude + " -p --settings s.json", file: "$R/s.json", text: enabled, want: "sandbox.enabled"},
		{line: claude + ` -p --settings {"sandbox":{"enabled":false}}`, file: "$O/settings.json", text: enabled},

		{line: "gemini", file: "~/.gemini/settings.json", text: `{"security": {"toolSandboxing": false}}`},
		{line: "gemini", file: "~/.gemini/settings.json", text: `{/* c */ "security": {"toolSandboxing": true}}`, want: "toolSandboxing"},
		{line: "copilot -p hi"},
		{line: "copilot --sandbox", want: "drop --sandbox"},
		{line: "copilot", file: "~/.copilot/settings.json", text: enabled, want: "--no-sandbox"},
		{line: "copilot --no-sandbox", file: "~/.copilot/settings.json", text: enabled},
	})
}

func TestKeychainNoticeOnMacOS(t *testing.T) {
	notices := func(c Call, _ Verdict) string {
		c.OS = "darwin"
		c.Writable = func(path string) bool { return path == c.Env.Get("GRANTED") }
		return strings.Join(inspectAll(c).Notices, "\n")
	}
	checkCases(t, notices, []bindingCase{
		{line: "CLAUDE_CONFIG_DIR=$O claude -p", want: "--with keychain"},
		{line: "CLAUDE_CONFIG_DIR=$O GRANTED=~/Library/Keychains claude -p"},
		{line: "CLAUDE_CONFIG_DIR=$O ANTHROPIC_API_KEY=k claude -p"},
		{line: "codex --yolo"},
		{line: "codex --yolo", file: "~/.codex/config.toml", text: "cli_auth_credentials_store = 'auto'", want: "--with keychain"},
	})
}

func TestNoticesOfRunningDaemons(t *testing.T) {
	w := testworld.New(t)
	w.Write("$O/bin/codex", "")
	for dir, line := range map[string]string{
		"$O/cc-socks":                 "XDG_RUNTIME_DIR=$O CLAUDE_CONFIG_DIR=$O claude",
		"~/.codex/app-server-control": "PATH=$O/bin bash",
	} {
		t.Chdir(filepath.Dir(w.Write(dir+"/lock", ""))) // the whole path may be too long for a socket
		listener, err := net.Listen("unix", "1.sock")
		w.Must(err)
		call := newCall(w, line)
		if got := strings.Join(inspectAll(call).Notices, "\n"); !strings.Contains(got, "--isolate sockets") {
			t.Errorf("%s: got the notices %q", line, got)
		}
		call.SocketsIsolated = true
		if got := inspectAll(call).Notices; len(got) > 0 {
			t.Errorf("%s, with sockets isolated: got the notices %q", line, got)
		}
		w.Must(listener.Close())
	}
}

func TestClaudesConfigIsMovedWhole(t *testing.T) {
	for _, text := range []string{`{"mine": 1}`, ""} {
		w := testworld.New(t)
		want := "{}\n"
		if text != "" {
			want = text
			w.Write("~/.claude.json", text)
		}
		if inspectAll(newCall(w, "claude -p hi")).Offer != nil {
			t.Error("a headless run would stop to ask")
		}
		offer := inspectAll(newCall(w, "claude")).Offer
		_, err := offer.Apply()
		w.Must(err)
		if _, err := offer.Apply(); err == nil {
			t.Error("a second move went over the first")
		}
		for _, path := range []string{"~/.claude.json", "~/.claude/.config.json"} {
			if got, err := os.ReadFile(w.Spell(path)); string(got) != want {
				t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
			}
		}
		if v := inspectAll(newCall(w, "claude -p")); len(v.Notices) > 0 {
			t.Errorf("after the move: %q", v.Notices)
		}
	}
}

func TestOfferToTurnCodexSandboxOff(t *testing.T) {
	accepted := func(_ Call, v Verdict) string {
		if v.Offer == nil {
			return ""
		}
		args, _ := v.Offer.Apply()
		return strings.Join(args, " ")
	}
	checkCases(t, accepted, []bindingCase{
		{line: "npx codex resume", want: "npx codex -s danger-full-access resume"},
		{line: "codex -s read-only"},
		{line: "codex --yolo"},
		{line: "codex exec hi"},
		{line: "provider=codex firejail codex"},
	})
}

func TestClaudesConfigIsLeftIfItIsASymlink(t *testing.T) {
	w := testworld.New(t)
	w.Must(os.Symlink(w.Write("$O/dotfiles/claude.json", "{}"), w.Spell("~/.claude.json")))
	if v := inspectAll(newCall(w, "claude")); v.Offer != nil || len(v.Notices) == 0 {
		t.Errorf("want a notice and no offer, got %+v", v)
	}
}

func TestDaemonsDirectoriesAreNeverProposed(t *testing.T) {
	e := testworld.New(t).Env("XDG_RUNTIME_DIR=$O")
	layout := NewHomeLayout(e)
	for _, b := range []Binding{claudeBinding, codexBinding} {
		for _, dir := range b.DaemonPaths(e) {
			if layout.Proposable(dir) || layout.RiskOf(dir+"/a/b.sock") != ServesDaemon {
				t.Errorf("%s is not known as a daemon's", dir)
			}
		}
	}
}
