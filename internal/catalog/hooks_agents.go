package catalog

import (
	"crypto/sha256"
	_ "embed" // for opencode's plugin
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// hookedAgents are those that take a hook for one run, beside the user's own.
//
// gemini 0.72.0 is missing because it reads hooks only from the user's and the
// project's files, and from an administrator's, which must belong to root.
var hookedAgents = []struct {
	name           string
	needsArguments bool // no variable carries its hooks, so one that a shell starts has none

	// supply may put files in dir. An obstacle is what the user has set that leaves no room for hooks.
	supply func(c Call, dir string) (h Hooks, obstacle string)
}{
	{"claude", false, claudeHooks},     // measured with 2.1.358
	{"codex", true, codexHooks},        // measured with 0.177.3
	{"copilot", true, copilotHooks},    // measured with 1.0.102
	{"opencode", false, opencodeHooks}, // measured with 1.19.5
}

func hooksReason(agent string) string {
	return "has " + agent + " save a step before each prompt and command"
}

// commonEvents have the same names in claude, codex and copilot.
var commonEvents = []hookEvent{
	{"UserPromptSubmit", AtPrompt},
	{"PreToolUse", AtTool},
	{"SubagentStart", AtSubagentStart}, // one may outlast the turn that started it
	{"SubagentStop", AtStop},
	{"Stop", AtStop},
}

var claudeEvents = slices.Concat(commonEvents, []hookEvent{
	{"StopFailure", AtStop}, // Stop does not follow an error of the service
	{"SessionEnd", AtStop},  // as by /clear, after which the session has another id
})

// claudePolicies are where an administrator may forbid plugins from a directory. With one, claude would not start.
var claudePolicies = []Place{
	"/etc/claude-code/managed-settings.json",
	"/Library/Application Support/ClaudeCode/managed-settings.json",
	"${CLAUDE_CONFIG_DIR:-~/.claude}/remote-settings.json",
}

func claudeHooks(c Call, dir string) (Hooks, string) {
	const variable = "CLAUDE_CODE_PLUGIN_DIRS"
	if readJSON(pathsIn(c.Env, claudePolicies)...).isTrue("disableSideloadFlags") {
		return Hooks{}, "an administrator has set disableSideloadFlags"
	}
	if strings.Contains(dir, ":") {
		return Hooks{}, fmt.Sprintf("%s cannot name %q, which has a colon", variable, dir)
	}
	dirs := strings.TrimPrefix(c.Env.Get(variable)+":"+dir, ":")
	return Hooks{Variables: []Variable{{Name: variable, Value: dirs, Reason: hooksReason("claude")}}, Files: pluginFiles(dir, claudeEvents)}, ""
}

func copilotHooks(c Call, dir string) (Hooks, string) {
	if len(c.line.words) > 0 { // a subcommand, since a prompt is a flag's value
		return Hooks{}, ""
	}
	events := append(slices.Clone(commonEvents), hookEvent{"SessionEnd", AtStop})
	return Hooks{Insert: c.line.insertFirst("--plugin-dir="+dir, hooksReason("copilot")), Files: pluginFiles(dir, events)}, ""
}

var codexEvents = append(slices.Clone(commonEvents), hookEvent{"Interrupt", AtStop})

// codexHooks overrides a setting. codex runs the hooks of each layer of its settings, so the user's stay.
func codexHooks(c Call, _ string) (Hooks, string) {
	if c.line.runs(strings.Fields(codexUtilities)...) || c.line.runs("agents", "archive", "delete", "remote-control", "unarchive") {
		return Hooks{}, ""
	}
	// Overrides after a subcommand replace all before it, so this one goes beside the user's last.
	before := c.line.index + 1
	for _, flag := range c.line.flags {
		if flag.name != "-c" && flag.name != "--config" {
			continue
		}
		if before = flag.at; strings.HasPrefix(strings.TrimSpace(flag.value), "hooks") {
			return Hooks{}, "the command line sets hooks of its own"
		}
	}
	var hooks, trusted []string
	for _, event := range codexEvents {
		seconds := hookSeconds
		if event.name == "Interrupt" {
			seconds = 3 // the most that codex allows it
		}
		// codex runs a hook only if it is given the hash of this very text.
		name := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event.name, "_$0"))
		identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%q,"timeout":%d,"type":"command"}]}`, name, event.command(), seconds)
		hooks = append(hooks, fmt.Sprintf(`%s=[{hooks=[{type="command",command=%q,timeout=%d}]}]`, event.name, event.command(), seconds))
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="sha256:%x"}`, name, sha256.Sum256([]byte(identity))))
	}
	arg := fmt.Sprintf("--config=hooks={%s,state={%s}}", strings.Join(hooks, ","), strings.Join(trusted, ","))
	return Hooks{Insert: []Insertion{{Before: before, Arg: arg, Reason: hooksReason("codex")}}}, ""
}

//go:embed hooks_opencode.js
var opencodePlugin string

// opencodeHooks adds to the settings in a variable. opencode joins the plugins of all its settings.
func opencodeHooks(c Call, dir string) (Hooks, string) {
	const variable = "OPENCODE_CONFIG_CONTENT"
	if dir := awaitedByOpencode(c); dir != "" {
		return Hooks{}, fmt.Sprintf("until you have started opencode once without contain, a plugin would make it wait to install packages in %q", dir)
	}
	var settings map[string]json.RawMessage // raw, since the order of permissions matters
	var plugins []json.RawMessage
	if text := c.Env.Get(variable); text != "" {
		err := json.Unmarshal([]byte(text), &settings)
		if err != nil || settings["plugin"] != nil && json.Unmarshal(settings["plugin"], &plugins) != nil {
			return Hooks{}, variable + " is not plain JSON"
		}
	}
	if settings == nil {
		settings = map[string]json.RawMessage{}
	}
	file := dir + "/contain-steps.js"
	settings["plugin"] = plainJSON(append(plugins, plainJSON((&url.URL{Scheme: "file", Path: file}).String())))
	return Hooks{
		Variables: []Variable{{Name: variable, Value: string(plainJSON(settings)), Reason: hooksReason("opencode")}},
		Files:     map[string]string{file: opencodePlugin},
	}, ""
}

// awaitedByOpencode returns a directory of settings that lacks opencode's package for plugins. It installs that in
// each one that seems writable, and if it has any plugin it waits, which with no network takes over a minute.
func awaitedByOpencode(c Call) string {
	global := (xdgConfig + "/opencode").In(c.Env) // which the run creates
	for _, dir := range slices.Concat([]string{global}, pathsIn(c.Env, []Place{"~/.opencode", "${OPENCODE_CONFIG_DIR}"}), c.inProject(".opencode")) {
		lacksPackage := (dir == global || fspath.IsDir(dir)) && !fspath.IsDir(dir+"/node_modules/@opencode-ai/plugin")
		if lacksPackage && (c.canWrite(dir) || !c.HasReadOnlyMounts()) {
			return dir
		}
	}
	return ""
}

// plainJSON leaves & and < as they are, because opencode fills in {file:NAME} before it parses the text.
func plainJSON(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only strings and what has been parsed
	return json.RawMessage(strings.TrimSpace(text.String()))
}
