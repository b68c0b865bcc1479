package catalog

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
	return map[string][]RunsLater{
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
}
