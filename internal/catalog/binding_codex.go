package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/safetoml"
)

func inspectCodex(c Call) Verdict {
	const off = "danger-full-access"
	if len(c.Args) == 0 {
		return Verdict{}
	}
	call := parseCodex(c.Args[1:])
	if call.harmless || call.sandboxMode(codexHome.In(c.Env)+"/config.toml") == off {
		return Verdict{}
	}
	return Verdict{Notices: []string{ownSandbox("codex", "pass it -s "+off+", which also lifts its network limit")}}
}

// A codexCall is what codex's command line says about its sandbox.
type codexCall struct {
	harmless         bool // it runs no commands, or bypasses the sandbox
	sandbox, profile string
	overrides        map[string]string // from --config
}

func parseCodex(args []string) codexCall {
	takesValue := []string{"-a", "--ask-for-approval", "--add-dir", "-C", "--cd", "-c", "--config", "--disable", "--enable",
		"-i", "--image", "-m", "--model", "-p", "--profile", "-s", "--sandbox"}
	call := codexCall{overrides: map[string]string{}}
	subcommand := ""
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if !strings.HasPrefix(flag, "-") {
			subcommand = cmp.Or(subcommand, args[i])
		} else if len(flag) > 2 && flag[1] != '-' {
			flag, value = flag[:2], args[i][2:]
		} else if !joined && slices.Contains(takesValue, flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--version", "-V", "--help", "-h":
			call.harmless = true
		case "-s", "--sandbox":
			call.sandbox = value
		case "-p", "--profile":
			call.profile = value
		case "-c", "--config":
			key, value, _ := strings.Cut(value, "=")
			call.overrides[strings.TrimSpace(key)] = strings.Trim(value, ` "'`)
		}
	}
	call.harmless = call.harmless || slices.Contains([]string{"completion", "features", "help", "login", "logout", "mcp"}, subcommand)
	return call
}

// sandboxMode prefers the flag, then the profile in use, then the plain setting.
func (c codexCall) sandboxMode(configFile string) string {
	if c.sandbox != "" {
		return c.sandbox
	}
	file, _ := safetoml.Decode(string(fspath.Peek(configFile))) // a broken file is codex's to report
	get := func(key ...string) string {
		var value any = file
		for _, name := range key {
			table, _ := value.(map[string]any)
			value = table[name]
		}
		text, _ := value.(string)
		return cmp.Or(c.overrides[strings.Join(key, ".")], text)
	}
	return cmp.Or(get("profiles", cmp.Or(c.profile, get("profile")), "sandbox_mode"), get("sandbox_mode"))
}
