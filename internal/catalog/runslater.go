package catalog

import "slices"

// A RunsLater is a file that a command may be able to change, and whose
// contents some program runs afterwards, outside any boundary.
type RunsLater struct {
	// Path is a file or a whole directory, written with slashes. A row for the
	// checkout matches at any depth, and may hold the wildcards of path.Match.
	Path string
	// Keys lists the settings that name something to run, if the file is JSON,
	// TOML or git's config. A key is dotted, and * stands for any one part.
	// With no keys, every change to the file counts.
	Keys []string
	// What says what the file holds, as in "git hooks".
	What string
}

// RunsLaterInCheckout returns the rows for a checkout. It has those of every
// provider, because one provider can write the files of another.
func RunsLaterInCheckout() []RunsLater {
	return slices.Concat(shellAndEditorFiles, providerFilesInCheckout)
}

// RunsLaterInState returns a provider's rows, relative to its state directory.
func RunsLaterInState(provider string) []RunsLater {
	return slices.Clone(providerFilesInState[provider])
}

// RunsLaterInGitDir returns the rows for a git directory, relative to it.
func RunsLaterInGitDir() []RunsLater {
	return []RunsLater{
		{Path: "hooks", What: "a git hook"},
		{Path: "config", Keys: gitCommandKeys, What: "git's settings"},
		{Path: "config.worktree", Keys: gitCommandKeys, What: "git's settings"},
		{Path: "commondir", What: "where git finds its hooks and settings"},
	}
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

var shellAndEditorFiles = []RunsLater{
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
}
