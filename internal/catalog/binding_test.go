//go:build linux || darwin

package catalog

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/testworld"
)

// A bindingCase is a command line in a world. Its first words may set variables,
// and "provider=" chooses a binding.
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
		{line: "gemini -mflash"},
		{line: "gemini mcp add -s user a b"},
		{line: "provider=gemini ln -s a b"},
		{line: "qwen -s", want: "QWEN_SANDBOX=false"},

		{line: "opencode --log-level INFO attach http://h", want: "opencode attach"},
		{line: "opencode run --attach http://h hi", want: "opencode --attach"},
		{line: "opencode run attach"},
		{line: "copilot --connect", want: "elsewhere"},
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
		{line: "cline", want: "CLINE_SANDBOX=1;CLINE_SANDBOX_DATA_DIR=~/.cline/data;"},
		{line: "cline --config $O", want: "CLINE_SANDBOX_DATA_DIR=$O/data;"},
		{line: "CLINE_DATA_DIR=$O cline", want: "CLINE_SANDBOX_DATA_DIR=$O;"},
		{line: "CRUSH_CLIENT_SERVER=1 crush", want: "CRUSH_CLIENT_SERVER=0;"},
	})
}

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
		{line: "codex", file: config, text: off + "a = " + strings.Repeat("{a=", 99) + "1" + strings.Repeat("}", 99), want: "own sandbox"},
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
