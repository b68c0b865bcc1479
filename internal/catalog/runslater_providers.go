package catalog

import "strings"

var (
	claudeCommandKeys = []string{
		"hooks", "statusLine", "subagentStatusLine", "fileSuggestion", "env", "processWrapper",
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "proxyAuthHelper",
		"enabledPlugins", "enableAllProjectMcpServers", "enabledMcpjsonServers",
	}
	claudeServerKeys   = []string{"mcpServers", "projects.*.mcpServers"}
	codexCommandKeys   = []string{"hooks", "mcp_servers", "notify", "plugins", "model_providers.*.auth", "shell_environment_policy.set"}
	geminiCommandKeys  = []string{"hooks", "mcpServers", "mcp.serverCommand", "tools.discoveryCommand", "tools.callCommand"}
	copilotCommandKeys = []string{"hooks", "statusLine", "enabledPlugins"}
)

func providerFilesInState() map[string][]RunsLater {
	rows := map[string][]RunsLater{
		"claude": {
			{Path: "settings.json", Keys: claudeCommandKeys, What: "claude's settings"},
			{Path: ".claude.json", Keys: claudeServerKeys, What: "claude's MCP servers"},
			{Path: ".config.json", Keys: claudeServerKeys, What: "claude's MCP servers"},
			{Path: "plugins/cache", What: "claude's plugins"},
		},
		"codex": {
			{Path: "config.toml", Keys: codexCommandKeys, What: "codex's settings"},
			{Path: "hooks.json", What: "codex's hooks"},
			{Path: "environments.toml", What: "where codex runs its commands"},
			{Path: "packages", What: "the program of codex's daemon"},
		},
		"gemini": {
			{Path: "settings.json", Keys: geminiCommandKeys, What: "gemini's settings"},
			{Path: "extensions", What: "gemini's extensions"},
		},
		"copilot": {
			{Path: "settings.json", Keys: copilotCommandKeys, What: "copilot's settings"},
			{Path: "mcp-config.json", What: "copilot's MCP servers"},
			{Path: "lsp-config.json", What: "copilot's language servers"},
			{Path: "hooks", What: "copilot's hooks"},
			{Path: "extensions", What: "copilot's extensions"},
			{Path: "installed-plugins", What: "copilot's plugins"},
		},
		"qwen": {
			{Path: "settings.json", Keys: geminiCommandKeys, What: "qwen's settings"},
		},
		"pi": {
			{Path: "settings.json", Keys: []string{"extensions", "packages", "shellPath", "shellCommandPrefix"}, What: "pi's settings"},
			{Path: "extensions", What: "pi's extensions"},
		},
		"cline": {
			{Path: "hooks", What: "cline's hooks"},
			{Path: "data/settings/cline_mcp_settings.json", Keys: []string{"mcpServers"}, What: "cline's MCP servers"},
		},
	}
	for provider, patterns := range handWritten {
		for _, pattern := range strings.Fields(patterns) {
			rows[provider] = append(rows[provider], RunsLater{Path: pattern, What: "your own instructions or scripts for " + provider})
		}
	}
	return rows
}

// handWritten is what users write in a provider's state, for all its later sessions to
// follow. The providers keep skills of their own under names that begin with a dot.
var handWritten = map[string]string{
	"claude":  "CLAUDE.md *.md *.sh *.py *.js keybindings.json agents commands hooks output-styles rules skills/[^.]*",
	"codex":   "AGENTS.md *.md agents prompts rules/* skills/[^.]*",
	"gemini":  "GEMINI.md agents commands hooks policies/* skills/[^.]*",
	"copilot": "copilot-instructions.md agents instructions skills/[^.]*",
	"qwen":    "QWEN.md agents commands skills/[^.]*",
	"pi":      "AGENTS.md *.md prompts skills/[^.]*",
}
