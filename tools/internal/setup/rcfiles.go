package setup

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// An rcFile is one that a shell reads when it starts.
type rcFile struct {
	path     string
	dialect  dialect
	isWanted bool // the user has that shell, and it needs the line here
}

// rcFiles lists every file that may hold the line.
func rcFiles(e environ.Env) []rcFile {
	own := func(shell, path string, d dialect) rcFile {
		return rcFile{path, d, filepath.Base(e.Get("SHELL")) == shell || !fspath.IsMissing(path)}
	}
	config := e.Get("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(e.Home, ".config")
	}
	bash := own("bash", filepath.Join(e.Home, ".bashrc"), sh)
	files := []rcFile{bash, own("zsh", filepath.Join(zshDir(e), ".zshrc"), sh), own("fish", filepath.Join(config, "fish", "config.fish"), fish)}

	// A login shell, as ssh, tmux and macOS start, reads only the first of these.
	needsLogin := bash.isWanted
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} {
		path := filepath.Join(e.Home, name)
		isRead := !fspath.IsMissing(path) || name == ".profile"
		files = append(files, rcFile{path, sh, needsLogin && isRead && !readsBashrc(path)})
		needsLogin = needsLogin && !isRead
	}
	return files
}

func readsBashrc(path string) bool {
	for line := range strings.Lines(string(fspath.Peek(path))) {
		if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, ".bashrc") {
			return true
		}
	}
	return false
}

// zshDir asks zsh, since ~/.zshenv may set ZDOTDIR without exporting it.
func zshDir(e environ.Env) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "zsh", "-c", `print -rn -- $'\n'"${ZDOTDIR-}"`)
	cmd.Env, cmd.WaitDelay = e.Vars, time.Second
	out, _ := cmd.Output()
	said := string(out[strings.LastIndexByte(string(out), '\n')+1:])
	return e.Abs(cmp.Or(said, e.Get("ZDOTDIR"), e.Home))
}
