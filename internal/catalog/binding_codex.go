package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

const codexHome Place = "${CODEX_HOME:-~/.codex}"

const codexExecServer = "CODEX_EXEC_SERVER_URL"

var codexDaemons = []Place{perUser("/tmp/codex-daemon-"), codexHome + "/app-server-control"}

var codexBinding = Binding{
	Name: "codex", Package: "@openai/codex", Measured: "0.177.3",
	Write:   []Place{codexHome},
	Daemons: codexDaemons,

	worktrees:  codexHome + "/worktrees",
	valueFlags: codexValueFlags,
	outside: []outsideMode{
		{mode: "--cloud", does: "runs its turns on another machine"},
		{mode: "--code-mode-host", does: "runs the model's code in a server"},
		{mode: "app", does: "opens the desktop app"},
		{mode: "app-server proxy", does: "passes its requests to codex's daemon"},
		{mode: "queue", does: "gives its message to a session that runs elsewhere"},
	},
	switches: codexSwitch,
	inspect:  inspectCodex,
	inShell:  warnOfOlderCodex,
}

// codexSwitch sets a variable that names a server for codex's commands. Left empty it
// names none, but with any value at all codex keeps away from its daemon.
func codexSwitch(c Call) []Variable {
	if c.Env.Get(codexExecServer) != "" {
		return nil
	}
	return []Variable{{Name: codexExecServer, Reason: "keeps codex from handing its turns to its daemon"}}
}

// warnOfOlderCodex is for the versions that ignore the switch.
func warnOfOlderCodex(c Call) []string {
	program := findProgram(c.Env, "codex")
	daemonRuns := len(socketsIn(pathsIn(c.Env, codexDaemons))) > 0
	if c.SocketsIsolated || !daemonRuns || program == "" || isRecentCodex(program) {
		return nil
	}
	return []string{"codex's daemon is running, and an older codex started from this shell may hand it turns, " +
		"outside the boundary; make codex itself the command, or add --isolate sockets"}
}

// These subcommands of codex never turn to its daemon. Any other first word is a
// prompt, or a subcommand of the terminal interface.
var (
	codexHeadless  = []string{"e", "exec", "review"}
	codexUtilities = `a app-server apply cloud completion debug doctor exec-server features help login logout
		mcp mcp-server migrate-nfs-db migrate-rollouts plugin sandbox update`
)

func inspectCodex(c Call) Verdict {
	line := c.line
	if line.surelyHas("--version", "-V") {
		return Verdict{}
	}
	if refusal := refuseCodexServers(c); refusal.Refusal != "" {
		return refusal
	}
	if line.runs(strings.Fields(codexUtilities)...) {
		return Verdict{}
	}
	v := Verdict{Insert: avoidCodexDaemon(c)}
	if line.runs("archive", "delete", "unarchive") {
		return v
	}
	config := readCodexConfig(c)
	if config.isSandboxed(line) {
		v.Notices = append(v.Notices, ownSandbox("codex", "pass it -s "+codexNoSandbox+", which also lifts its network limit"))
		v.Offer = offerNoCodexSandbox(c)
	}
	if store := config.layers.get("cli_auth_credentials_store"); store == "keyring" || store == "auto" {
		v.Notices = append(v.Notices, keychainNotices(c, "codex")...)
	}
	if file := codexHome.In(c.Env) + "/environments.toml"; readTOML(file).get("environments") != nil {
		v.Notices = append(v.Notices, fmt.Sprintf("codex can run commands in the environments of %q, which are outside the boundary", file))
	}
	return v
}

// refuseCodexServers refuses the modes that take more than one word to tell.
func refuseCodexServers(c Call) Verdict {
	line := c.line
	isRemote := func(executor string) bool { return executor != "" && executor != "none" && executor != "local" }
	managesDaemon := line.runs("app-server daemon") && !line.runs("app-server daemon version") ||
		line.runs("remote-control") && len(line.words) > 1
	switch {
	case line.has("--remote") && !line.runs("exec-server"):
		return refuse("codex --remote", "hands its turns to a server")
	case managesDaemon:
		return refuse("codex "+line.words[0]+" "+line.words[1], "manages the daemon that serves other runs")
	case line.runs("app-server") && !slices.Contains([]string{"", "stdio://", "off"}, line.value("--listen")):
		return refuse("codex app-server --listen", servesOthers)
	case line.runs(strings.Fields(codexUtilities)...) && !line.runs("app-server", "mcp-server"):
		return Verdict{} // it runs no turn
	case isRemote(c.Env.Get(codexExecServer)):
		return refuse("codex with "+codexExecServer, "runs its commands in a server")
	case isRemote(readTOML(codexHome.In(c.Env) + "/environments.toml").text("default")):
		return refuse("codex with a default in environments.toml", "runs its commands in a server")
	}
	return Verdict{}
}

// avoidCodexDaemon returns the argument that keeps codex's turns in its own process.
func avoidCodexDaemon(c Call) []Insertion {
	const noDaemon, reason = "--no-daemon", "keeps codex's turns in its own process"
	line := c.line
	switch {
	case line.surelyHas(noDaemon) || line.runs(codexHeadless...):
		return nil
	case line.runs("agents", "remote-control"):
		// A version that can run these only with its daemon rejects the flag.
		return line.insertAfterSubcommand(noDaemon, reason)
	case !line.isFetched && isRecentCodex(line.path(c.Env)):
		return line.insertFirst(noDaemon, reason)
	}
	// Older versions reject the flag and ignore the switch, yet join a running daemon.
	// No version does so once a setting is overridden, and this override changes nothing.
	return line.insertFirst("--config=features={}", reason+", in any version")
}

// isRecentCodex reports whether a program is at least the codex in which --no-daemon
// and the switch were measured. It reads the manifest that npm or codex's own
// installer leaves, because nothing may be run before the boundary stands.
func isRecentCodex(program string) bool {
	const measuredMinor = 177
	installed := filepath.Dir(filepath.Dir(fspath.Resolve(program)))
	manifests := readJSON(installed+"/codex-package.json", installed+"/package.json")
	version := manifests[0].text("version")
	if manifests[1].text("name") == "@openai/codex" {
		version = cmp.Or(version, manifests[1].text("version"))
	}
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major > 0 || minor >= measuredMinor)
}
