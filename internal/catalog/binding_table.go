package catalog

const (
	claudeHome Place = "${CLAUDE_CONFIG_DIR:-~/.claude}"
	codexHome  Place = "${CODEX_HOME:-~/.codex}"
	geminiHome Place = "${GEMINI_CLI_HOME:-~}/.gemini"
)

// Bindings are the built-in providers, in alphabetical order.
var Bindings = []Binding{
	{Name: "agy", Write: []Place{"~/.gemini/antigravity-cli"}},
	{Name: "claude", Measured: "2.1.358", Write: []Place{claudeHome}, Inspect: inspectClaude},
	{Name: "codex", Measured: "0.177.3", Write: []Place{codexHome}, Inspect: inspectCodex},
	{Name: "copilot", Measured: "1.0.102", Write: []Place{"${COPILOT_HOME:-~/.copilot}", userCache + "/copilot"}, Inspect: inspectCopilot},
	{Name: "gemini", Measured: "0.72.0", Write: []Place{geminiHome}, Inspect: inspectGemini},
	{
		Name: "opencode", Measured: "1.19.5", Write: []Place{xdgData + "/opencode"},
		Create: []Place{xdgState + "/opencode", xdgConfig + "/opencode", xdgCache + "/opencode/bin"},
	},
}
