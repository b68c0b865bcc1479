package ralphint

import (
	"encoding/json"
	"slices"
)

// These providers exit 0 after the failures below, so only a notice reveals them.

func ownSandbox(provider, fix string) string {
	return provider + "'s own sandbox cannot start inside this one, so its commands will not run; " + fix
}

func claudeTraps(e environ, root string, _ []string) (notices []string) {
	if enabled("sandbox", "enabled", claudeHome(e)+"/settings.json", root+"/.claude/settings.json", root+"/.claude/settings.local.json") {
		notices = append(notices, ownSandbox("claude", "set sandbox.enabled to false in its settings"))
	}
	if e.get("CLAUDE_CONFIG_DIR") == "" {
		notices = append(notices, "claude cannot save ~/.claude.json here; to keep its updates, copy it into ~/.claude and set CLAUDE_CONFIG_DIR to that directory")
	}
	return notices
}

func geminiTraps(e environ, root string, _ []string) []string {
	if enabled("security", "toolSandboxing", geminiHome(e)+"/settings.json", root+"/.gemini/settings.json") {
		return []string{ownSandbox("gemini", "set security.toolSandboxing to false in its settings")}
	}
	return nil
}

func copilotTraps(_ environ, _ string, args []string) []string {
	if slices.Contains(args, "--sandbox") {
		return []string{ownSandbox("copilot", "drop --sandbox")}
	}
	return nil
}

// enabled reads one switch from JSON settings files, of which the last wins.
func enabled(section, key string, files ...string) (on bool) {
	for _, file := range files {
		var settings map[string]any
		_ = json.Unmarshal(peek(file), &settings) // a broken file is the provider's to report
		values, _ := settings[section].(map[string]any)
		if value, ok := values[key].(bool); ok {
			on = value
		}
	}
	return on
}
