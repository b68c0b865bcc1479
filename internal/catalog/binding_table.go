package catalog

import "cmp"

const (
	clineHome   Place = "${CLINE_DIR:-~/.cline}"
	copilotHome Place = "${COPILOT_HOME:-~/.copilot}"
)

// Bindings are the built-in providers, in alphabetical order. One that takes code
// to inspect has a file of its own.
var Bindings = []Binding{
	{Name: "agy", Write: []Place{"~/.gemini/antigravity-cli"}},
	{Name: "amp", Package: "@ampcode/cli", Write: []Place{xdgData + "/amp", xdgCache + "/amp"}, Create: []Place{xdgConfig + "/amp"}},
	{
		Name: "auggie", Package: "@augmentcode/auggie", Write: []Place{"~/.augment"},
		outside: []outsideMode{{mode: "cloud", does: "runs its sessions on other machines"}},
	},
	claudeBinding,
	{
		Name: "cline", Package: "cline", Measured: "3.0.76",
		Write:       []Place{clineHome, "${CLINE_DATA_DIR}"},
		switches:    clineSwitches,
		valueFlags:  clineValueFlags,
		editorModes: []string{"--acp"},
		outside: []outsideMode{
			{mode: "--zen", does: "hands the session to cline's hub"},
			{mode: "-z", does: "hands the session to cline's hub"},
			{mode: "connect", does: "runs its sessions in cline's hub"},
			{mode: "dashboard", does: "runs its sessions in cline's hub"},
			{mode: "hub", does: "manages the hub that serves other runs"},
			{mode: "kanban", does: "runs its tasks in a server"},
			{mode: "--kanban", does: "runs its tasks in a server"},
			{mode: "schedule", does: "has cline's hub run its tasks"},
		},
	},
	codexBinding,
	{
		Name: "copilot", Package: "@github/copilot", Measured: "1.0.102",
		Write:       []Place{copilotHome, "${COPILOT_CACHE_HOME:-" + userCache + "/copilot}"},
		valueFlags:  copilotValueFlags,
		editorModes: []string{"--acp"},
		outside: []outsideMode{
			{mode: "--ahp", does: "hands the session to a host process"},
			{mode: "--ahp-host", does: servesOthers},
			{mode: "--cloud", does: "runs the session on another machine"},
			{mode: "--connect", does: "joins a session that runs elsewhere"},
			{mode: "--environment-host", does: servesOthers},
			{mode: "--relay", does: "joins a session that runs elsewhere"},
			{mode: "app", does: "opens the desktop app"},
		},
		inspect: inspectCopilot,
	},
	{
		Name: "crush", Package: "@charmland/crush",
		Write:      []Place{"${CRUSH_GLOBAL_DATA:-" + xdgData + "/crush}", "${CRUSH_CACHE_DIR:-" + xdgCache + "/crush}"},
		switches:   setting("CRUSH_CLIENT_SERVER", "0", "keeps crush from handing its turns to its server"),
		valueFlags: "-c --cwd -D --data-dir -H --host",
		outside: []outsideMode{
			{mode: "--host", does: "hands its turns to a server"},
			{mode: "-H", does: "hands its turns to a server"},
		},
	},
	geminiBinding,
	{
		Name: "opencode", Package: "opencode-ai", Measured: "1.19.5",
		Write:       []Place{xdgData + "/opencode", xdgState + "/opencode"},
		Create:      []Place{xdgConfig + "/opencode", xdgCache + "/opencode/bin"},
		Files:       []FirstFile{{At: xdgConfig + "/opencode/.gitignore", Text: "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n"}},
		worktrees:   xdgData + "/opencode/worktree",
		valueFlags:  opencodeValueFlags,
		editorModes: []string{"acp"},
		outside: []outsideMode{
			{mode: "--attach", does: "hands its turn to a server"},
			{mode: "attach", does: "hands its turns to a server"},
		},
	},
	{
		Name: "pi", Package: "@mariozechner/pi-coding-agent", Measured: "0.73.1",
		Write: []Place{"${PI_CODING_AGENT_DIR:-~/.pi/agent}", "${PI_CODING_AGENT_SESSION_DIR}"},
	},
	qwenBinding,
}

// clineSwitches keep cline from its hub, a daemon that it reaches over TCP. Its terminal
// interface ignores the first variable. What cline calls its sandbox is no more than
// "no hub, and this data directory", so the usual directory is named.
func clineSwitches(c Call) []Variable {
	const reason = "keeps cline from handing its sessions to its hub"
	home := clineHome
	if dir := c.line.value("--config"); dir != "" {
		home = Place(c.Env.Abs(dir))
	}
	data := "${CLINE_SANDBOX_DATA_DIR:-${CLINE_DATA_DIR}}"
	return []Variable{
		{Name: "CLINE_SESSION_BACKEND_MODE", Value: "local", Reason: reason},
		{Name: "CLINE_SANDBOX", Value: "1", Reason: reason},
		{Name: "CLINE_SANDBOX_DATA_DIR", Value: cmp.Or(Place(data).In(c.Env), home.In(c.Env)+"/data"), Reason: "keeps cline's data where it is"},
	}
}

func inspectCopilot(c Call) Verdict {
	var v Verdict
	switch {
	case c.line.surelyHas("--version", "-v", "--no-sandbox"):
		return v
	case c.line.has("--sandbox"):
		v.Notices = []string{ownSandbox("copilot", "drop --sandbox")}
	case readJSON(copilotHome.In(c.Env)+"/settings.json").isTrue("sandbox", "enabled"):
		v.Notices = []string{ownSandbox("copilot", "pass it --no-sandbox, or set sandbox.enabled to false in its settings")}
	}
	return v
}
