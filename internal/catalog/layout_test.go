//go:build linux || darwin

package catalog

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

func TestOnlyStateDirectoriesAreProposed(t *testing.T) {
	dir := fspath.Resolve(t.TempDir())
	home := dir + "/home"
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", dir+"/data")
	t.Setenv("PATH", home+"/.nvm/current/bin")
	if err := errors.Join(os.MkdirAll(home+"/.dotfiles/keys", 0o700), os.Symlink(".dotfiles/keys", home+"/.ssh")); err != nil {
		t.Fatal(err)
	}
	layout := NewHomeLayout(environ.Own())
	// A trailing slash marks a directory.
	for path, want := range map[string]string{
		"home/.tool/":                      "home/.tool",
		"home/.tool/a/b":                   "home/.tool",
		"home/.config/tool/a":              "home/.config/tool",
		"home/.local/state/tool/":          "home/.local/state/tool",
		"data/tool/a":                      "data/tool",
		"home/.toolrc":                     "",
		"home/.config/toolrc":              "",
		"home/":                            "",
		"home/.local/":                     "",
		"home/.cache/":                     "",
		"home/.local/bin/tool":             "",
		"home/.local/lib/tool":             "",
		"home/Documents/a":                 "",
		"home/.bashrc":                     "",
		"home/.bashrc.d/a":                 "",
		"home/.aws/credentials":            "",
		"home/.GnuPG/a":                    "",
		"home/.config/fish/config.fish":    "",
		"home/.config/contain/config.toml": "",
		"data/keyrings/a":                  "",
		"home/.dotfiles/a":                 "",
		"home/.nvm/a":                      "",
		"home/.bad\xff/a":                  "",
		"elsewhere/.tool/a":                "",
	} {
		name, isDir := strings.CutSuffix(path, "/")
		if got := strings.TrimPrefix(layout.ProposableStateDir(dir+"/"+name, isDir), dir+"/"); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}
