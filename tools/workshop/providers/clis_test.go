//go:build providers

package providers

import "slices"

// A cli says how to point one provider at the mock, whose address replaces $URL.
type cli struct {
	name     string
	args     []string
	env      []string
	files    map[string]string // in the checkout
	tool     string            // its shell tool
	argument string            // that tool's name for the command line
	state    string            // the one grant it needs (set only where a test looks for it)
	moved    []string          // the variables that move its state
}

const prompt = "Do the task."

var (
	// codexBase leaves codex's own sandbox on.
	codexBase = cli{
		name: "codex",
		args: []string{"exec", "-m", "mock", "-c", "model_provider=mock", "-c",
			`model_providers.mock={name="mock",base_url="$URL/v1",env_key="MOCK_KEY",wire_api="responses"}`, prompt},
		env:  []string{"MOCK_KEY=dummy"},
		tool: "exec_command", argument: "cmd",
		state: "~/.codex",
		moved: []string{"CODEX_HOME"},
	}
	codex = codexBase.with("-s", "danger-full-access")

	opencode = cli{
		name: "opencode",
		args: []string{"run", "-m", "mock/mock", prompt},
		env:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		files: map[string]string{"opencode.json": `{"permission": "allow", "provider": {"mock": {
			"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
			"options": {"baseURL": "$URL/v1", "apiKey": "dummy"}}}}`},
		tool: "bash", argument: "command",
		state: "~/.local/share/opencode",
		moved: []string{"XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"},
	}
	claude = cli{
		name: "claude",
		args: []string{"-p", prompt, "--dangerously-skip-permissions"},
		env:  []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		tool: "Bash", argument: "command",
		moved: []string{"CLAUDE_CONFIG_DIR"},
	}
	gemini = cli{
		name: "gemini",
		args: []string{"--yolo", "-m", "gemini-2.5-flash", "-p", prompt},
		env:  []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files: map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}}`},
		tool: "run_shell_command", argument: "command",
		state: "~/.gemini",
		moved: []string{"GEMINI_CLI_HOME"},
	}
	copilot = cli{
		name: "copilot",
		args: []string{"--allow-all", "-p", prompt},
		env: []string{"COPILOT_PROVIDER_BASE_URL=$URL/v1", "COPILOT_PROVIDER_API_KEY=dummy",
			"COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true"},
		tool: "bash", argument: "command",
		moved: []string{"COPILOT_HOME", "XDG_CACHE_HOME"},
	}
)

func (c cli) with(args ...string) cli {
	c.args = slices.Concat(c.args, args)
	return c
}
