package catalog

import (
	"runtime"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

const claudeHome Place = "${CLAUDE_CONFIG_DIR:-~/.claude}"

// claudeInboxes hold a socket for each running session, on which it takes messages from others.
var claudeInboxes = []Place{"${XDG_RUNTIME_DIR}/cc-socks", "${CLAUDE_CODE_TMPDIR}/cc-socks", "/tmp/cc-socks", perUser("/tmp/cc-socks-")}

var claudeBinding = Binding{
	Name: "claude", Package: "@anthropic-ai/claude-code", Measured: "2.1.358",
	Write:   []Place{claudeHome},
	Daemons: append([]Place{perUser("/tmp/cc-daemon-")}, claudeInboxes...),

	valueFlags:  claudeValueFlags,
	promptFlags: []string{"-p", "--print"},
	outside: []outsideMode{
		{mode: "--background", does: "hands the session to claude's daemon"},
		{mode: "--bg", does: "hands the session to claude's daemon"},
		{mode: "--cloud", does: "runs the session on another machine"},
		{mode: "--desktop", does: "hands the session to the desktop app"},
		{mode: "--environment", does: "hands the session to a runner"},
		{mode: "--remote", does: "runs the session on another machine"},
		{mode: "--tmux", does: "hands the session to a tmux server"},
		{mode: "agents", does: "starts sessions in claude's daemon"},
		{mode: "attach", does: "joins a session in claude's daemon"},
		{mode: "daemon", does: "manages the daemon that serves other runs"},
		{mode: "respawn", does: "restarts a session in claude's daemon"},
	},
	switches: setting("CLAUDE_CODE_DISABLE_AGENT_VIEW", "1", "keeps claude from handing a session to its daemon"),
	inspect:  inspectClaude,
}

// claudeUtilities are the subcommands that start no session of their own.
const claudeUtilities = `accept-program auth auto-mode doctor gateway import install kill logs mcp plugin plugins
	purge rc remote-control rm setup-token stop ultrareview update upgrade`

func inspectClaude(c Call) Verdict {
	if c.line.surelyHas("--version", "-v") {
		return Verdict{}
	}
	v := checkClaudeConfig(c)
	if c.line.runs(strings.Fields(claudeUtilities)...) {
		return v
	}
	settings := readClaudeSettings(c)

	// Teammates are further sessions, which claude can start in panes of tmux or iTerm2.
	const modeFlag, inProcess, teamsVariable = "--teammate-mode", "in-process", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"
	mayStartTeammates := settings.get("teammateMode") != nil || settings.get("env", teamsVariable) != nil || c.Env.Get(teamsVariable) != ""
	if c.line.has(modeFlag) && c.line.value(modeFlag) != inProcess {
		return refuse("claude with a "+modeFlag+" other than "+inProcess, "starts sessions in your terminal's panes")
	}
	if mayStartTeammates && !c.line.has(modeFlag) {
		v.Insert = c.line.insertFirst(modeFlag+"="+inProcess, "keeps claude's teammates out of tmux and iTerm2")
	}

	if settings.isTrue("sandbox", "enabled") {
		v.Notices = append(v.Notices, ownSandbox("claude", "set sandbox.enabled to false in its settings"))
	}
	isInteractive := !c.line.has("-p", "--print")
	if isInteractive && !c.SocketsIsolated && len(socketsIn(pathsIn(c.Env, claudeInboxes))) > 0 {
		v.Notices = append(v.Notices, "claude may be able to message your other claude sessions, and what they do for it "+
			"is outside this boundary; --isolate sockets prevents that")
	}
	hasKey := slices.ContainsFunc(claudeKeyVariables, func(name string) bool { return c.Env.Get(name) != "" })
	if !hasKey && settings.get("apiKeyHelper") == nil {
		v.Notices = append(v.Notices, keychainNotices(c, "claude")...)
	}
	return v
}

// With one of claudeKeyVariables, claude has no login to refresh.
var claudeKeyVariables = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_VERTEX",
}

// readClaudeSettings stacks the user's settings, the project's, the command line's and the administrator's.
func readClaudeSettings(c Call) layeredSettings {
	sources := map[string][]string{
		"user":    {claudeHome.In(c.Env) + "/settings.json"},
		"project": c.inProject(".claude/settings.json"),
		"local":   c.inProject(".claude/settings.local.json"),
	}
	var settings layeredSettings
	for _, source := range []string{"user", "project", "local"} {
		isLeftOut := c.line.has("--setting-sources") && !strings.Contains(c.line.value("--setting-sources"), source)
		if !isLeftOut {
			settings = append(settings, readJSON(sources[source]...)...)
		}
	}
	if given := c.line.value("--settings"); strings.HasPrefix(strings.TrimSpace(given), "{") {
		settings = append(settings, parseJSON([]byte(given)))
	} else if given != "" {
		settings = append(settings, parseJSON(fspath.Peek(c.Env.Abs(given))))
	}
	managed := "/etc/claude-code/managed-settings.json"
	if c.OS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	return append(settings, readJSON(managed)...)
}

// claudeTemp is the value of CLAUDE_CODE_TMPDIR. claude prefers that to TMPDIR, and
// on macOS it falls back to /tmp.
func claudeTemp(t Temp) string {
	if dir := Place("${CLAUDE_CODE_TMPDIR}").In(t.Env); dir != "" && !t.Writable(dir) || dir == "" && runtime.GOOS == "darwin" {
		return t.Dir
	}
	return ""
}
