package ralphint

import (
	"strings"

	"github.com/contain/contain/ralphint/internal/draft"
)

// A remark is what to know before granting a resolved path.
type remark struct {
	path    string
	beneath bool // it holds for what lies in path too
	text    string
}

func remarks(e environ) (all []remark) {
	add := func(text string, beneath bool, paths ...string) {
		for _, path := range paths {
			all = append(all, remark{draft.Follow(e.expand(path)).Path, beneath, text})
		}
	}
	for _, b := range builtins {
		write, _ := b.paths(e)
		add("this is "+b.name+"'s state, which --provider "+b.name+" grants", true, write...)
	}
	config := e.path("XDG_CONFIG_HOME", "~/.config")
	add("take care: this holds credentials", true,
		"~/.ssh", "~/.gnupg", "~/.aws", "~/.azure", "~/.kube", "~/.docker", "~/.netrc", "~/.npmrc", "~/.pypirc", "~/.git-credentials",
		config+"/gh", config+"/gcloud")
	add("take care: this decides what later runs unconfined", true,
		"~/.profile", "~/.bashrc", "~/.bash_profile", "~/.zshrc", "~/.zshenv", "~/.zprofile", "~/.gitconfig", "~/bin", "~/.local/bin",
		config+"/fish", config+"/git", config+"/autostart", config+"/systemd", config+"/contain")
	add("take care: every program keeps files here, so prefer one directory in it", false,
		config, e.cacheDir(), "~/.cache", "~/.local", e.path("XDG_DATA_HOME", "~/.local/share"), e.path("XDG_STATE_HOME", "~/.local/state"))
	return all
}

func remarkOn(remarks []remark, grant string) string {
	if grant == "" {
		return ""
	}
	for _, r := range remarks {
		if r.path == grant || r.beneath && draft.Within(r.path, grant) {
			return r.text
		}
	}
	if strings.HasSuffix(grant, "/.git") || strings.HasSuffix(grant, "/.git/config") || strings.Contains(grant+"/", "/.git/hooks/") {
		return "take care: git later runs this repository's hooks and config unconfined"
	}
	return ""
}
