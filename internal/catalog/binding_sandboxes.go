package catalog

import (
	"encoding/json"
	"slices"

	"github.com/contain/contain/internal/fspath"
)

// These providers exit 0 after the failures below, so only a notice reveals them.

func ownSandbox(provider, fix string) string {
	return provider + "'s own sandbox cannot start inside this one, so its commands will not run; " + fix
}

func inspectClaude(c Call) (v Verdict) {
	if len(c.Args) == 0 {
		return v
	}
	if enabled("sandbox", "enabled", claudeHome.In(c.Env)+"/settings.json", c.Root+"/.claude/settings.json", c.Root+"/.claude/settings.local.json") {
		v.Notices = append(v.Notices, ownSandbox("claude", "set sandbox.enabled to false in its settings"))
	}
	if c.Env.Get("CLAUDE_CONFIG_DIR") == "" {
		v.Notices = append(v.Notices, "claude cannot save ~/.claude.json here; to keep its updates, copy it into ~/.claude and set CLAUDE_CONFIG_DIR to that directory")
	}
	return v
}

func inspectGemini(c Call) (v Verdict) {
	if len(c.Args) > 0 && enabled("security", "toolSandboxing", geminiHome.In(c.Env)+"/settings.json", c.Root+"/.gemini/settings.json") {
		v.Notices = []string{ownSandbox("gemini", "set security.toolSandboxing to false in its settings")}
	}
	return v
}

func inspectCopilot(c Call) (v Verdict) {
	if slices.Contains(c.Args, "--sandbox") {
		v.Notices = []string{ownSandbox("copilot", "drop --sandbox")}
	}
	return v
}

// enabled reads one switch from JSON settings files, of which the last wins.
func enabled(section, key string, files ...string) (on bool) {
	for _, file := range files {
		var settings map[string]any
		_ = json.Unmarshal(fspath.Peek(file), &settings) // a broken file is the provider's to report
		values, _ := settings[section].(map[string]any)
		if value, ok := values[key].(bool); ok {
			on = value
		}
	}
	return on
}
