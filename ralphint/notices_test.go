//go:build linux || darwin

package ralphint

import (
	"strings"
	"testing"
)

func TestSandboxNotices(t *testing.T) {
	const profile = "[profiles.x]\nsandbox_mode = 'danger-full-access'"
	for _, c := range []struct{ command, env, file, text, want string }{
		{"codex exec hi", "", "", "", "-s danger-full-access"},
		{"codex exec -s danger-full-access hi", "", "", "", ""},
		{"codex exec --sandbox=danger-full-access hi", "", "", "", ""},
		{"codex --dangerously-bypass-approvals-and-sandbox", "", "", "", ""},
		{"codex exec -sdanger-full-access hi", "", "", "", ""},
		{"codex --config=sandbox_mode=danger-full-access", "", "", "", ""},
		{`codex exec -c sandbox_mode="danger-full-access"`, "", "", "", ""},
		{"codex -m x mcp list", "", "", "", ""},
		{"codex exec login", "", "", "", "own sandbox"},
		{"codex exec -- --help", "", "", "", "own sandbox"},
		{"codex", "", "~/.codex/config.toml", profile, "own sandbox"},
		{"codex -p x", "", "~/.codex/config.toml", profile, ""},
		{"codex", "", "~/.codex/config.toml", "profile = 'x'\n" + profile, ""},
		{"codex", "", "~/.codex/config.toml", `sandbox_mode = "read-only" # not danger-full-access`, "own sandbox"},
		{"codex", "", "~/.codex/config.toml", "sandbox_mode = 'danger-full-access'\na = " + strings.Repeat("{a=", 99) + "1" + strings.Repeat("}", 99), "own sandbox"},
		{"codex --version", "", "", "", ""},
		{"codex", "", "~/.codex/config.toml", `sandbox_mode = "danger-full-access"`, ""},
		{"codex -s read-only", "", "~/.codex/config.toml", `sandbox_mode = "danger-full-access"`, "own sandbox"},
		{"claude", "", "", "", "CLAUDE_CONFIG_DIR"},
		{"claude", "CLAUDE_CONFIG_DIR=$O", "", "", ""},
		{"claude", "CLAUDE_CONFIG_DIR=$O", "$R/.claude/settings.json", `{"sandbox": {"enabled": true}}`, "sandbox.enabled"},
		{"gemini", "", "~/.gemini/settings.json", `{"security": {"toolSandboxing": false}}`, ""},
		{"gemini", "", "~/.gemini/settings.json", `{"security": {"toolSandboxing": true}}`, "toolSandboxing"},
		{"copilot -p hi", "", "", "", ""},
		{"copilot --sandbox", "", "", "", "drop --sandbox"},
	} {
		w := newWorld(t)
		if c.file != "" {
			w.write(w.spell(c.file), c.text)
		}
		cmd := w.sh("", c.env)
		cmd.Args = strings.Fields(c.command)
		plan, err := NewPlan(cmd, Options{ContainmentRoot: w.root, Binding: Binding{Name: cmd.Args[0]}})
		w.must(err)
		if got := strings.Join(plan.Notices, "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
