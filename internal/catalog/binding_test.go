//go:build linux || darwin

package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/testworld"
)

// A bindingCase is a command line in a world. Its first words may set variables,
// and "provider=" chooses a binding. A · is a space within an argument.
type bindingCase struct {
	line       string
	file, text string
	want       string // part of the result; empty for no result at all
}

func newCall(w testworld.World, line string) Call {
	c := Call{Site: Site{Env: w.Env(), Root: w.Root}, OS: "linux"}
	c.Writable = func(path string) bool { return strings.HasPrefix(path, w.Home+"/.claude/") }
	for c.Args = strings.Fields(w.Spell(line)); len(c.Args) > 0 && strings.Contains(c.Args[0], "="); c.Args = c.Args[1:] {
		name, value, _ := strings.Cut(c.Args[0], "=")
		if name == "provider" {
			c.Provider = value
		}
		c.Env.Set(name, value)
	}
	for i, arg := range c.Args {
		c.Args[i] = strings.ReplaceAll(arg, "·", " ")
	}
	return c
}

// inspectAll merges the verdicts of all bindings.
func inspectAll(c Call) (all Verdict) {
	for _, b := range Bindings {
		v := b.Inspect(c)
		all.Refusal += v.Refusal
		all.Insert = append(all.Insert, v.Insert...)
		all.Variables = append(all.Variables, v.Variables...)
		all.Notices = append(all.Notices, v.Notices...)
		if v.Offer != nil {
			all.Offer = v.Offer
		}
	}
	return all
}

func checkCases(t *testing.T, result func(Call, Verdict) string, cases []bindingCase) {
	t.Helper()
	for _, c := range cases {
		w := testworld.New(t)
		if c.file != "" {
			w.Write(c.file, c.text)
		}
		call := newCall(w, c.line)
		got := w.Abridge(result(call, inspectAll(call)))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestModesThatRunOutsideAreRefused(t *testing.T) {
	refusal := func(_ Call, v Verdict) string { return v.Refusal }
	checkCases(t, refusal, []bindingCase{
		{line: "codex --remote unix://", want: "codex --remote hands its turns to a server"},
		{line: "codex exec resume --remote=ws://h", want: "--remote"},
		{line: "codex -m x queue --thread a", want: "codex queue"},
		{line: "codex app-server daemon start", want: "manages the daemon"},
		{line: "codex app-server proxy", want: "codex's daemon"},
		{line: "codex app-server --listen unix://", want: "later runs"},
		{line: "codex remote-control start", want: "manages the daemon"},
		{line: "CODEX_EXEC_SERVER_URL=ws://h codex exec hi", want: "CODEX_EXEC_SERVER_URL"},
		{line: "env CODEX_EXEC_SERVER_URL=ws://h codex", want: "CODEX_EXEC_SERVER_URL"},
		{line: "codex", file: "~/.codex/environments.toml", text: "default = 'box'", want: "environments.toml"},
		{line: "CODEX_EXEC_SERVER_URL=none codex"},
		{line: "codex app-server --listen ws://127.0.0.1:4500", want: "other clients"},
		{line: "codex app-server --ws-auth capability-token --listen=unix:///run/s", want: "other clients"},
		{line: "codex --remote h -m -V", want: "--remote"},
		{line: "codex app-server --listen stdio://"},
		{line: "codex -i a.png queue"},
		{line: "codex app-server"},
		{line: "codex app-server daemon version"},
		{line: "codex exec queue"},
		{line: "codex -m queue"},
		{line: "codex -- --remote"},
		{line: "codex queue --help"},

		{line: "claude --bg hi", want: "claude's daemon"},
		{line: "provider=mine claude --bg hi", want: "claude's daemon"},
		{line: "timeout -s INT 5m npx -y @anthropic-ai/claude-code@2 --bg", want: "claude's daemon"},
		{line: "provider=claude firejail claude attach 1", want: "claude attach"},
		{line: "provider=claude npm exec claude -- --bg", want: "claude's daemon"},
		{line: "claude -w x --tmux=classic", want: "tmux"},
		{line: "claude --teammate-mode tmux", want: "panes"},
		{line: "claude --bg -think·hard", want: "claude's daemon"},
		{line: "claude --bg --system-prompt -h", want: "claude's daemon"},
		{line: "claude --teammate-mode tmux -very·well", want: "panes"},
		{line: "claude --plugin-dir d --verbose agents", want: "claude agents"},
		{line: "claude --add-dir a b --bg", want: "claude's daemon"},
		{line: "claude --add-dir a b --help --bg"},
		{line: "claude --append-system-prompt --bg·is·a·flag hi"},
		{line: "claude -p agents"},
		{line: "claude --print --verbose agents"},
		{line: "claude --plugin-dir agents -p hi"},
		{line: "claude --add-dir src agents"},
		{line: "claude --agent agents"},
		{line: "grep claude --bg"},
		{line: "timeout 5 grep claude --bg"},

		{line: "gemini -s", want: "because of --sandbox"},
		{line: "gemini -ys", want: "because of --sandbox"},
		{line: "GEMINI_SANDBOX=podman gemini", want: "because of GEMINI_SANDBOX"},
		{line: "gemini", file: "$R/.gemini/.env", text: "GEMINI_SANDBOX=\"docker\"\r\n", want: "because of GEMINI_SANDBOX"},
		{line: "gemini", file: "~/.gemini/settings.json", text: "\ufeff// mine\n" + `{"tools": {"sandbox": "docker"}}`, want: "tools.sandbox"},
		{line: "gemini", file: "$R/.gemini/settings.json", text: `{"tools": {"sandbox": {"enabled": true}}}`, want: "tools.sandbox"},
		{line: "gemini", file: "$R/.gemini/settings.json", text: `{"tools": {"sandbox": [1]}}`, want: "tools.sandbox"},
		{line: "gemini", file: "$R/.gemini/settings.json", text: `{"tools": {"sandbox": {"enabled": false}}}`},
		{line: "gemini --no-sandbox", file: "~/.gemini/settings.json", text: `{"tools": {"sandbox": true}}`},
		{line: "GEMINI_SANDBOX=false gemini -s"},
		{line: "gemini --sandbox=false"},
		{line: "gemini -s -p -think·hard", want: "because of --sandbox"},
		{line: "gemini -s --include-directories hooks", want: "because of --sandbox"},
		{line: "gemini -s --acp", want: "because of --sandbox"},
		{line: "gemini -p -sort·these"},
		{line: "gemini -mflash"},
		{line: "gemini mcp add -s user a b"},
		{line: "provider=gemini ln -s a b"},
		{line: "qwen -s", want: "QWEN_SANDBOX=false"},

		{line: "opencode --log-level INFO attach http://h", want: "opencode attach"},
		{line: "opencode run --attach http://h hi", want: "opencode --attach"},
		{line: "opencode run attach"},
		{line: "copilot --connect", want: "elsewhere"},
		{line: "copilot --environment-host box", want: "other clients"},
		{line: "copilot --ahp-host", want: "other clients"},
		{line: "copilot --plugin-dir app"},
		{line: "copilot --allow-tool shell app"},
		{line: "cline --hooks-dir hub"},
		{line: "cline -yz hi", want: "hub"},
		{line: "crush -H tcp://h", want: "server"},
	})
}

func TestArgumentsThatKeepTheWorkInside(t *testing.T) {
	rewritten := func(c Call, v Verdict) string {
		if len(v.Insert) == 0 {
			return ""
		}
		return strings.Join(slices.Insert(slices.Clone(c.Args), v.Insert[0].Before, v.Insert[0].Arg), " ")
	}
	const recent, older = `{"name": "@openai/codex", "version": "0.177.3"}`, `{"name": "@openai/codex", "version": "0.149.0"}`
	checkCases(t, rewritten, []bindingCase{
		{line: "$O/bin/codex.js hi", file: "$O/package.json", text: recent, want: "codex.js --no-daemon hi"},
		{line: "$O/bin/codex fork", file: "$O/codex-package.json", text: `{"version": "1.0.0"}`, want: "codex --no-daemon fork"},
		{line: "$O/bin/codex", file: "$O/package.json", text: older, want: "codex --config=features={}"},
		{line: "$O/bin/codex", file: "$O/package.json", text: `{"name": "tools", "version": "2.0.0"}`, want: "codex --config=features={}"},
		{line: "codex resume --last", want: "codex --config=features={} resume --last"},
		{line: "provider=codex npx -y @openai/codex@0.149.0 hi", want: "@0.149.0 --config=features={} hi"},
		{line: "npx -p @openai/codex codex", want: "-p @openai/codex codex --config"},
		{line: "npm exec -- codex hi", want: "-- codex --config=features={} hi"},
		{line: "provider=codex ./codex-x86_64 hi", want: "x86_64 --config=features={} hi"},
		{line: "codex -C d agents", want: "agents --no-daemon"},
		{line: "codex remote-control", want: "remote-control --no-daemon"},
		{line: "codex --no-daemon"},
		{line: "codex -m x exec hi"},
		{line: "codex login"},
		{line: "codex --version"},
		{line: "provider=codex ls codex"},
		{line: "provider=codex"},

		{line: "claude hi", file: "~/.claude/settings.json", text: `{"teammateMode": "tmux"}`, want: "claude --teammate-mode=in-process hi"},
		{line: "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude", want: "--teammate-mode=in-process"},
		{line: "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude mcp list"},
		{line: "claude hi"},
	})
}

func TestSwitchesReachAProviderThatAScriptStarts(t *testing.T) {
	variables := func(_ Call, v Verdict) (text string) {
		for _, variable := range v.Variables {
			text += variable.Name + "=" + variable.Value + ";"
		}
		return text
	}
	checkCases(t, variables, []bindingCase{
		{line: "make"},
		{line: "make", file: "~/.codex/config.toml", want: "CODEX_EXEC_SERVER_URL=;"},
		{line: "provider=codex make", want: "CODEX_EXEC_SERVER_URL=;"},
		{line: "CODEX_EXEC_SERVER_URL=none make", file: "~/.codex/config.toml"},
		{line: "make", file: "~/.claude/settings.json", want: "CLAUDE_CODE_DISABLE_AGENT_VIEW=1;"},
		{line: "gemini", want: "GEMINI_SANDBOX=false;"},
		{line: "GEMINI_SANDBOX=docker gemini --a-later-flag hooks", want: "GEMINI_SANDBOX=false;"},
		{line: "cline", want: "CLINE_SANDBOX=1;CLINE_SANDBOX_DATA_DIR=~/.cline/data;"},
		{line: "cline --config $O", want: "CLINE_SANDBOX_DATA_DIR=$O/data;"},
		{line: "CLINE_DATA_DIR=$O cline", want: "CLINE_SANDBOX_DATA_DIR=$O;"},
		{line: "CRUSH_CLIENT_SERVER=1 crush", want: "CRUSH_CLIENT_SERVER=0;"},
	})
}

func TestAnEditorIsSaidToActOutside(t *testing.T) {
	const want = "what the editor does is outside the boundary"
	checkCases(t, func(_ Call, v Verdict) string { return strings.Join(v.Notices, "\n") }, []bindingCase{
		{line: "gemini --acp", want: want},
		{line: "gemini --acp", file: "~/.gemini/settings.json", text: `{"security": {"toolSandboxing": true}}`, want: "own sandbox"},
		{line: "qwen --experimental-acp", want: want},
		{line: "copilot --acp", want: want},
		{line: "cline --acp", want: want},
		{line: "opencode acp", want: want},
		{line: "opencode run acp"},
	})
}

func TestAnAdministratorsSettingsNeedTheirTrueOwner(t *testing.T) {
	const moved, want = "GEMINI_CLI_SYSTEM_SETTINGS_PATH=$O/settings.json ", `gemini obeys "$O/settings.json" only if`
	checkCases(t, func(c Call, _ Verdict) string { return NeedsOwners(c) }, []bindingCase{
		{line: moved + "gemini", file: "$O/settings.json", want: want},
		{line: moved + "provider=gemini make", file: "$O/settings.json", want: want},
		{line: moved + "make", file: "$O/settings.json"},
		{line: moved + "gemini"},
	})
}

func TestAToolWithItsOwnSeatbeltIsToldItsFlag(t *testing.T) {
	onMac := func(c Call, _ Verdict) string {
		c.OS = "darwin"
		return strings.Join(NestingNotices(c), "")
	}
	checkCases(t, onMac, []bindingCase{
		{line: "swift build", want: "pass it --disable-sandbox"},
		{line: "timeout 60 /usr/bin/swift test", want: "pass it --disable-sandbox"},
		{line: "swift build --disable-sandbox"},
		{line: "swift script.swift"},
		{line: "env -u"},
	})
}
