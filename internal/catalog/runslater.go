package catalog

// A RunsLater is a file that a command may be able to change, and whose
// contents some program runs afterwards, outside any boundary.
type RunsLater struct {
	// Path is a file or a whole directory, written with slashes. A row for the
	// checkout matches at any depth, and may hold the wildcards of path.Match. In a
	// row for a state, those match what is there when the run starts.
	Path string
	// Keys lists the settings that name something to run, if the file is JSON,
	// TOML or git's config. A key is dotted, and * stands for any one part.
	// With no keys, every change to the file counts.
	Keys []string
	// What says what the file holds, as in "git hooks".
	What string
}

// RunsLaterInState returns a provider's rows, relative to its state directory.
func RunsLaterInState(provider string) []RunsLater {
	return providerFilesInState()[provider]
}

// RunsLaterInGitDir are the rows for a git directory, relative to it.
var RunsLaterInGitDir = []RunsLater{
	{Path: "hooks", What: "a git hook"},
	{Path: "config", Keys: gitCommandKeys, What: "git's settings"},
	{Path: "config.worktree", Keys: gitCommandKeys, What: "git's settings"},
	{Path: "commondir", What: "where git finds its hooks and settings"},
}

// gitCommandKeys are the settings that name a program, or a place to find
// programs or more settings. An alias or a submodule's update rule counts only
// if it starts with "!", which is how git marks a shell command.
var gitCommandKeys = []string{
	"alias.*", "browser.*.cmd", "browser.*.path",
	"core.alternateRefsCommand", "core.askPass", "core.editor", "core.fsmonitor",
	"core.gitProxy", "core.hooksPath", "core.pager", "core.sshCommand",
	"credential.helper", "credential.*.helper",
	"diff.external", "diff.*.command", "diff.*.textconv", "difftool.*.cmd", "difftool.*.path",
	"filter.*.clean", "filter.*.process", "filter.*.smudge", "gc.recentObjectsHook",
	"gpg.program", "gpg.*.program", "gpg.*.defaultKeyCommand", "guitool.*.cmd", "hook.*.command",
	"imap.tunnel", "include.path", "includeIf.*.path", "init.templateDir", "instaweb.httpd", "interactive.diffFilter",
	"man.*.cmd", "man.*.path", "merge.*.driver", "mergetool.*.cmd", "mergetool.*.path", "pager.*",
	"protocol.allow", "protocol.ext.allow", "remote.*.receivePack", "remote.*.uploadPack", "remote.*.vcs",
	"sendemail.ccCmd", "sendemail.headerCmd", "sendemail.sendmailCmd", "sendemail.smtpServer", "sendemail.toCmd",
	"sequence.editor", "submodule.*.update", "tar.*.command", "trailer.*.cmd", "trailer.*.command",
}

// RunsLaterInCheckout are the rows for a checkout. It has those of every
// provider, because one provider can write the files of another.
var RunsLaterInCheckout = []RunsLater{
	{Path: ".envrc", What: "direnv's script"},
	{Path: "mise.toml", Keys: []string{"hooks", "env._"}, What: "mise's hooks"},
	{Path: ".mise.toml", Keys: []string{"hooks", "env._"}, What: "mise's hooks"},
	{Path: ".husky", What: "a git hook, through husky"},
	{Path: ".pre-commit-config.yaml", What: "git hooks, through pre-commit"},
	{Path: "lefthook.yml", What: "git hooks, through lefthook"},
	{Path: ".vscode/tasks.json", What: "VS Code's tasks"},
	{Path: ".devcontainer/devcontainer.json", Keys: []string{"initializeCommand"}, What: "a dev container's command for the host"},
	{Path: ".zed/tasks.json", What: "Zed's tasks"},
	{Path: ".exrc", What: "Vim's script"},
	{Path: ".nvim.lua", What: "Neovim's script"},
	{Path: ".dir-locals.el", What: "Emacs's settings"},

	{Path: ".claude/settings.json", Keys: claudeCommandKeys, What: "claude's settings"},
	{Path: ".claude/settings.local.json", Keys: claudeCommandKeys, What: "claude's settings"},
	{Path: ".mcp.json", What: "MCP servers"},
	{Path: ".codex/config.toml", Keys: codexCommandKeys, What: "codex's settings"},
	{Path: ".codex/hooks.json", What: "codex's hooks"},
	{Path: ".gemini/settings.json", Keys: geminiCommandKeys, What: "gemini's settings"},
	{Path: ".qwen/settings.json", Keys: geminiCommandKeys, What: "qwen's settings"},
	{Path: ".pi/extensions", What: "pi's extensions"},
	{Path: ".github/extensions", What: "copilot's extensions"},
	{Path: ".github/lsp.json", What: "copilot's language servers"},
	{Path: ".github/mcp.json", What: "copilot's MCP servers"},
	{Path: ".github/hooks", What: "copilot's hooks"},
	{Path: ".github/copilot", What: "copilot's settings"},
	{Path: "opencode.json*", Keys: []string{"mcp", "plugin", "formatter", "lsp"}, What: "opencode's settings"},
	{Path: ".opencode/tool*", What: "opencode's tools"},
	{Path: ".opencode/plugin*", What: "opencode's plugins"},
}
