package catalog

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/internal/environ"
)

func hooksOf(t *testing.T, line string, variables ...string) Hooks {
	return HooksFor(hookedCall(t, line, variables...), "/live")
}

func hookedCall(t *testing.T, line string, variables ...string) Call {
	return Call{
		Site: Site{Env: environ.Env{Home: t.TempDir(), Vars: variables}, Root: t.TempDir()}, Args: strings.Fields(line),
		Writable: func(string) bool { return false }, HasReadOnlyMounts: func() bool { return true },
	}
}

func TestOpencodeGetsNoPluginForWhichItWouldWait(t *testing.T) {
	c := hookedCall(t, "opencode")
	c.HasReadOnlyMounts = func() bool { return false }
	if hooks := HooksFor(c, "/live"); !hooks.IsEmpty() || hooks.IsAgent || len(hooks.Notices) != 1 {
		t.Errorf("in a new home, got %+v", hooks)
	}
	if err := os.MkdirAll(c.Env.Home+"/.config/opencode/node_modules/@opencode-ai/plugin", 0o700); err != nil {
		t.Fatal(err)
	}
	if hooks := HooksFor(c, "/live"); !hooks.IsAgent {
		t.Errorf("in a used home, got %+v", hooks)
	}
}

func TestWhereHooksGoInACommandLine(t *testing.T) {
	const nowhere = 0
	for line, want := range map[string]int{
		"codex":                           1,
		"codex exec hi":                   1,
		"codex exec -c a=1 -cb=2 hi":      4,
		"codex --config a=1 resume":       1,
		"npx @openai/codex":               2,
		"codex -c hooks.Stop=[]":          nowhere,
		"codex login":                     nowhere,
		"codex mcp list":                  nowhere,
		"codex --version":                 nowhere,
		"npm exec @openai/codex":          nowhere,
		"copilot --plugin-dir own -p mcp": 1,
		"copilot update":                  nowhere,
		"copilot -h":                      nowhere,
		"gemini":                          nowhere,
	} {
		hooks, got := hooksOf(t, line), nowhere
		if len(hooks.Insert) > 0 {
			got = hooks.Insert[0].Before
		}
		if got != want || hooks.IsAgent != (want != nowhere) {
			t.Errorf("%s: got hooks before argument %d and IsAgent = %t, want %d", line, got, hooks.IsAgent, want)
		}
	}
}

func TestHooksKeepTheUsersVariables(t *testing.T) {
	const claude, opencode = "CLAUDE_CODE_PLUGIN_DIRS=", "OPENCODE_CONFIG_CONTENT="
	const plugin = `"file:///live/opencode/contain-steps.js"`
	for _, c := range []struct{ line, own, want string }{
		{"claude", claude, "/live/claude"},
		{"claude", claude + "/a:/b", "/a:/b:/live/claude"},
		{"opencode", opencode + "null", `{"plugin":[` + plugin + `]}`},
		{"opencode", opencode + `{"plugin": [["own", {}]], "permission": {"z": "{file:a&b}", "a": "deny"}}`,
			`{"permission":{"z":"{file:a&b}","a":"deny"},"plugin":[["own",{}],` + plugin + `]}`},
		{"opencode", opencode + "{} // a comment", ""},
		{"opencode", opencode + `{"plugin": 1}`, ""},
	} {
		hooks, got := hooksOf(t, c.line, c.own), ""
		if len(hooks.Variables) > 0 {
			got = hooks.Variables[0].Value
		}
		if got != c.want || (len(hooks.Notices) > 0) != (c.want == "") {
			t.Errorf("%s: got %s with the notices %q, want %s", c.own, got, hooks.Notices, c.want)
		}
		for path, text := range hooks.Files {
			if strings.HasSuffix(path, ".json") && !json.Valid([]byte(text)) {
				t.Errorf("%s holds %s", path, text)
			}
		}
	}
}

func TestAScriptThatStartsAnAgentIsNotOne(t *testing.T) {
	hooks := HooksFor(Call{Args: []string{"./work.sh"}, Provider: "claude"}, "/live")
	if hooks.IsAgent || !slices.ContainsFunc(hooks.Variables, func(v Variable) bool { return v.Value == "/live/claude" }) {
		t.Errorf("got %+v", hooks)
	}
}

func TestOnlyANewInterruptionEndsATurn(t *testing.T) {
	const line = `{"type":%q,"timestamp":"2026-01-01T00:00:%02dZ","message":{"content":[{%q:"[Request interrupted by user]"}]}}` + "\n"
	for transcript, want := range map[string]bool{
		"cut off\n" + fmt.Sprintf(line, "user", 6, "text") + "{}\n": true,
		fmt.Sprintf(line, "user", 4, "text"):                        false,
		fmt.Sprintf(line, "assistant", 6, "text"):                   false,
		fmt.Sprintf(line, "user", 6, "content"):                     false, // a tool's output
	} {
		if IsInterrupted([]byte(transcript), time.Date(2026, 1, 1, 0, 0, 5, 0, time.UTC)) != want {
			t.Errorf("want %t for %s", want, transcript)
		}
	}
}
