//go:build providers && linux

package providers

import "slices"

// A cli says how to point one provider at the mock, whose address replaces $URL.
type cli struct {
	name      string
	setUp     []string // the arguments of a run that stores its key, if it needs one
	args      []string // for one turn without a terminal
	env       []string
	files     map[string]string // in the checkout
	homeFiles map[string]string
	tool      string   // its shell tool
	argument  string   // that tool's name for the command line
	state     []string // the grants that a turn needs (set only where a test looks for them)
	moved     []string // the variables that move its state

	// These are set only for a run in a terminal.
	ready   string   // on the screen once it takes a prompt
	trust   dialog   // asked in each new checkout
	dialogs []dialog // asked once in a home
}

const prompt = "Do the task."

const (
	codexConfig = `model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "$URL/v1", env_key = "MOCK_KEY", wire_api = "responses" }
`
	opencodeConfig = `{"permission": "allow", "provider": {"mock": {
		"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
		"options": {"baseURL": "$URL/v1", "apiKey": "dummy"}}}}`
	piModels       = `{"providers": {"mock": {"baseUrl": "$URL/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]}}}`
	geminiSettings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`
)

var (
	// codexBase leaves codex's own sandbox on.
	codexBase = cli{
		name: "codex",
		args: []string{"exec", "-m", "mock", "-c", "model_provider=mock", "-c",
			`model_providers.mock={name="mock",base_url="$URL/v1",env_key="MOCK_KEY",wire_api="responses"}`, prompt},
		env:  []string{"MOCK_KEY=dummy"},
		tool: "exec_command", argument: "cmd",
		state: []string{"~/.codex"},
		moved: []string{"CODEX_HOME"},
	}
	codex = codexBase.with("-s", "danger-full-access")

	opencode = cli{
		name:  "opencode",
		args:  []string{"run", "-m", "mock/mock", prompt},
		env:   []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		files: map[string]string{"opencode.json": opencodeConfig},
		tool:  "bash", argument: "command",
		state: []string{"~/.local/share/opencode"},
		moved: []string{"XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"},
	}
	claude = cli{
		name: "claude",
		// IS_SANDBOX lets root skip the permission prompts too.
		env:  []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "IS_SANDBOX=1"},
		args: []string{"-p", prompt, "--dangerously-skip-permissions"},
		tool: "Bash", argument: "command",
		moved: []string{"CLAUDE_CONFIG_DIR"},
	}
	gemini = cli{
		name:  "gemini",
		args:  []string{"--yolo", "-m", "gemini-2.5-flash", "-p", prompt},
		env:   []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files: map[string]string{".gemini/settings.json": geminiSettings},
		tool:  "run_shell_command", argument: "command",
		state: []string{"~/.gemini"},
		moved: []string{"GEMINI_CLI_HOME"},
	}
	copilot = cli{
		name: "copilot",
		args: []string{"--allow-all", "-p", prompt},
		env: []string{"COPILOT_PROVIDER_BASE_URL=$URL/v1", "COPILOT_PROVIDER_API_KEY=dummy",
			"COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true"},
		tool: "bash", argument: "command",
		moved: []string{"COPILOT_HOME", "COPILOT_CACHE_HOME"},
	}
	qwen = cli{
		name: "qwen",
		args: []string{"--yolo", "--auth-type", "openai", prompt},
		env:  []string{"OPENAI_BASE_URL=$URL/v1", "OPENAI_API_KEY=dummy", "OPENAI_MODEL=mock"},
		tool: "run_shell_command", argument: "command",
		moved: []string{"QWEN_HOME"},
	}
	pi = cli{
		name:      "pi",
		args:      []string{"--provider", "mock", "--model", "mock", "--offline", "-p", prompt},
		homeFiles: map[string]string{".pi/agent/models.json": piModels},
		tool:      "bash", argument: "command",
	}
	cline = cli{
		name:  "cline",
		setUp: []string{"auth", "-p", "openai-compatible", "-k", "dummy", "-m", "mock", "-b", "$URL/v1"},
		args:  []string{"--act", prompt}, // its default mode goes on until the model calls a tool to end it
		tool:  "run_commands", argument: "commands",
	}
)

// The same providers in a terminal. Their settings lie in the home, as a user's
// do. That matters for codex, which keeps away from its daemon when given -c.
var (
	codexTUI = cli{
		name: "codex", env: codex.env, tool: codex.tool, argument: codex.argument,
		homeFiles: map[string]string{".codex/config.toml": codexConfig + `sandbox_mode = "danger-full-access"`},
		ready:     "mock default",
		trust:     dialog{question: "Trust this folder?", answer: "Trust and continue"},
	}
	claudeTUI = cli{
		name: "claude", env: claude.env, tool: claude.tool, argument: claude.argument,
		args: []string{"--dangerously-skip-permissions"},
		// Its first screens need the real service.
		homeFiles: map[string]string{".claude.json": `{"hasCompletedOnboarding": true}`},
		ready:     "bypass permissions on",
		trust:     dialog{question: "Trust this folder?", answer: "Yes, I trust this folder"},
		dialogs: []dialog{
			{question: "Do you want to use this API key?", answer: "Yes"},
			{question: "running in Bypass Permissions mode", answer: "Yes, I accept"},
		},
	}
	geminiTUI = cli{
		name: "gemini", tool: gemini.tool, argument: gemini.argument,
		env:       []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=dummy"},
		args:      []string{"--yolo", "-m", "gemini-2.5-flash"},
		homeFiles: map[string]string{".gemini/settings.json": geminiSettings},
		ready:     "YOLO Ctrl+Y",
		trust:     dialog{question: "Do you trust the files in this folder?", answer: "Trust folder"},
	}
	copilotTUI = cli{
		name: "copilot", env: copilot.env, tool: copilot.tool, argument: copilot.argument,
		args:  []string{"--allow-all"},
		ready: "/ commands",
		trust: dialog{question: "Do you trust the files in this folder?", answer: "Yes, and remember this folder"},
	}
	opencodeTUI = cli{
		name: "opencode", env: opencode.env, tool: opencode.tool, argument: opencode.argument,
		args:      []string{"-m", "mock/mock"},
		homeFiles: map[string]string{".config/opencode/opencode.json": opencodeConfig},
		ready:     "Ask anything",
	}
	clineTUI = cli{
		name: "cline", setUp: cline.setUp, tool: cline.tool, argument: cline.argument,
		args: []string{"--tui", prompt},
	}
)

func (c cli) with(args ...string) cli {
	c.args = slices.Concat(c.args, args)
	return c
}
