package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

const (
	geminiHome Place = "${GEMINI_CLI_HOME:-~}/.gemini"
	qwenHome   Place = "${QWEN_HOME:-~/.qwen}"
)

var (
	geminiBinding = Binding{
		Name: "gemini", Package: "@google/gemini-cli", Measured: "0.72.0",
		Write:       []Place{geminiHome},
		valueFlags:  geminiValueFlags,
		editorModes: geminiEditorModes,
		adminFiles:  []Place{geminiSystemSettings, geminiSystemDefaults, geminiSystemDir + "/policies"},
		inspect:     geminiLike{name: "gemini", home: geminiHome, variable: "GEMINI_SANDBOX", system: geminiSystemSettings}.inspect,
	}
	qwenBinding = Binding{
		Name: "qwen", Package: "@qwen-code/qwen-code", Measured: "0.24.4",
		Write:       []Place{qwenHome, "${QWEN_RUNTIME_DIR}"},
		valueFlags:  qwenValueFlags,
		editorModes: geminiEditorModes,
		inspect:     geminiLike{name: "qwen", home: qwenHome, variable: "QWEN_SANDBOX", system: qwenSystemSettings}.inspect,
	}
)

var geminiEditorModes = []string{"--acp", "--experimental-acp"}

const (
	geminiSystemDir      Place = "${macos.gemini:-/etc/gemini-cli}"
	geminiSystemSettings       = "${GEMINI_CLI_SYSTEM_SETTINGS_PATH:-" + geminiSystemDir + "/settings.json}"
	geminiSystemDefaults       = "${GEMINI_CLI_SYSTEM_DEFAULTS_PATH:-" + geminiSystemDir + "/system-defaults.json}"
	qwenSystemSettings   Place = "${QWEN_CODE_SYSTEM_SETTINGS_PATH:-/etc/qwen-code/settings.json}"
)

// geminiLike describes gemini, or qwen, which began as a copy of it. Each can start
// itself anew in a container, which the container's daemon runs outside the boundary.
type geminiLike struct {
	name     string
	home     Place
	variable string // turns the container on or off, whatever the flags and settings say
	system   Place
}

func (g geminiLike) inspect(c Call) Verdict {
	noContainer := []Variable{{Name: g.variable, Value: "false", Reason: "keeps " + g.name + " from restarting in a container"}}
	// In these subcommands, -s names a scope. They start no container, but the word may
	// be the value of a flag that is not known here.
	if c.line.surelyHas("--version", "-v") || c.line.runs("extension", "extensions", "hook", "hooks", "mcp", "skill", "skills") {
		return Verdict{Variables: noContainer}
	}
	settings := readJSON(slices.Concat(
		[]string{g.home.In(c.Env) + "/settings.json"}, c.inProject("."+g.name+"/settings.json"), []string{g.system.In(c.Env)})...)
	if cause := g.containerCause(c, settings); cause != "" {
		return Verdict{Refusal: g.name + " would restart in a sandbox of its own, because of " + cause +
			". A container would run outside the boundary, and the other kinds cannot start inside it; set " + g.variable + "=false for this run"}
	}
	var v Verdict
	if c.Env.Get(g.variable) == "" {
		// The command can change the settings, and the provider can restart.
		v.Variables = noContainer
	}
	if settings.isTrue("security", "toolSandboxing") {
		v.Notices = []string{ownSandbox(g.name, "set security.toolSandboxing to false in its settings")}
	}
	if settings.get("tools", "executionSandbox") != nil {
		v.Notices = []string{ownSandbox(g.name, "remove tools.executionSandbox from its settings")}
	}
	return v
}

// containerCause names what turns the container on, or returns "".
func (g geminiLike) containerCause(c Call, settings layeredSettings) string {
	var cause string
	var value any
	switch variable := g.variableValue(c); {
	case variable != "":
		cause, value = g.variable, variable
	case c.line.has("--no-sandbox"):
		return ""
	case c.line.has("-s", "--sandbox"):
		cause, value = "--sandbox", cmp.Or(c.line.value("-s", "--sandbox"), "true")
	default:
		cause, value = "tools.sandbox in its settings", settings.get("tools", "sandbox")
	}
	if table, isTable := value.(map[string]any); isTable {
		value = table["enabled"]
	}
	switch value {
	case nil, false, "", "0", "false":
		return ""
	}
	return cause
}

// variableValue reads the variable from the environment, or else from the .env files that the provider loads.
func (g geminiLike) variableValue(c Call) string {
	value := c.Env.Get(g.variable)
	files := slices.Concat(c.inProject("."+g.name+"/.env"), c.inProject(".env"), []string{g.home.In(c.Env) + "/.env", c.Env.Expand("~/.env")})
	for _, file := range files {
		if value == "" {
			value = fspath.PeekSetting(file, g.variable)
		}
	}
	return strings.ToLower(strings.Trim(value, ` "'`))
}
