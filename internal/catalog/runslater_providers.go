package catalog

var (
	claudeCommandKeys = []string{
		"hooks", "statusLine", "fileSuggestion", "env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport",
		"otelHeadersHelper", "enabledPlugins", "enableAllProjectMcpServers", "enabledMcpjsonServers",
	}
	codexCommandKeys   = []string{"hooks", "mcp_servers", "notify"}
	geminiCommandKeys  = []string{"hooks", "mcpServers", "mcp.serverCommand", "tools.discoveryCommand", "tools.callCommand"}
	copilotCommandKeys = []string{"hooks", "statusLine", "enabledPlugins"}
)

var providerFilesInCheckout = []RunsLater{
	{Path: ".claude/settings.json", Keys: claudeCommandKeys, What: "claude's settings"},
	{Path: ".claude/settings.local.json", Keys: claudeCommandKeys, What: "claude's settings"},
	{Path: ".mcp.json", What: "MCP servers"},
	{Path: ".codex/config.toml", Keys: codexCommandKeys, What: "codex's settings"},
	{Path: ".codex/hooks.json", What: "codex's hooks"},
	{Path: ".gemini/settings.json", Keys: geminiCommandKeys, What: "gemini's settings"},
	{Path: ".github/hooks", What: "copilot's hooks"},
	{Path: ".github/copilot", What: "copilot's settings"},
	{Path: "opencode.json*", Keys: []string{"mcp", "plugin", "formatter", "lsp"}, What: "opencode's settings"},
	{Path: ".opencode/plugin*", What: "opencode's plugins"},
}

var providerFilesInState = map[string][]RunsLater{
	"claude": {
		{Path: "settings.json", Keys: claudeCommandKeys, What: "claude's settings"},
		{Path: ".claude.json", Keys: []string{"mcpServers", "projects.*.mcpServers"}, What: "claude's MCP servers"},
		{Path: "plugins/cache", What: "claude's plugins"},
	},
	"codex": {
		{Path: "config.toml", Keys: codexCommandKeys, What: "codex's settings"},
		{Path: "hooks.json", What: "codex's hooks"},
		{Path: "packages", What: "the program of codex's daemon"},
	},
	"gemini": {
		{Path: "settings.json", Keys: geminiCommandKeys, What: "gemini's settings"},
		{Path: "extensions", What: "gemini's extensions"},
	},
	"copilot": {
		{Path: "settings.json", Keys: copilotCommandKeys, What: "copilot's settings"},
		{Path: "mcp-config.json", What: "copilot's MCP servers"},
	},
}
