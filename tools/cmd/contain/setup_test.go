//go:build linux || darwin

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// standIn is an agent whose first argument is a word for the test to wait for.
const standIn = `#!/bin/sh
echo "$*" >>log
echo x 2>/dev/null >"$O/f" && echo "$1: written" || echo "$1: refused"
`

// TestANewUser follows a first day in each shell. With CONTAIN_TEST_INSTALLED
// set, as .ci/release does, it uses the contain of the package.
func TestANewUser(t *testing.T) {
	const shRC = `PS1='ready> '
PATH=$HOME/bin:$PATH
alias claude='claude aliased'
alias pi='~/bin/pi --flag'
gemini() { ~/bin/gemini "$@"; }`
	for shell, c := range map[string]struct{ rc, text, reorder string }{
		"bash": {".bashrc", shRC, "PATH=$HOME/bin:$PATH"},
		"zsh":  {".zshrc", shRC, "PATH=$HOME/bin:$PATH"},
		"fish": {".config/fish/config.fish", `function fish_prompt; echo 'ready> '; end
set -x PATH $HOME/bin $PATH
alias claude='claude aliased'
alias pi='~/bin/pi --flag'
function gemini; env A=1 ~/bin/gemini $argv; end`, "set -x PATH $HOME/bin $PATH"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			needContainment(t)
			if _, err := exec.LookPath(shell); err != nil {
				skip(t, shell+" is not installed")
			}
			w := usedHome(t, c.rc, c.text)
			env := append(w.env(), "SHELL="+shell, "skip_global_compinit=1")
			if os.Getenv("CONTAIN_TEST_INSTALLED") != "" {
				env = append(env, "PATH=/usr/bin:/bin")
			}
			open := func() *terminal { return startTerminal(t, w, env, shell, "-i") }

			term := open()
			term.enter("contain setup", `Go ahead\? \[y/N\]`)
			term.enter("y", "In a new shell")

			term = open()
			term.enter("claude", `cannot save ~/.claude.json .*\[y/N\]`)
			term.enter("y", "aliased: refused")
			term.enter("pi", "--flag: refused")
			term.enter("gemini", "would start it unconfined")
			term.enter(c.reorder+"; claude", "aliased: refused")
			term.enter("env claude program", "program: refused")
			term.enter("cp ~/bin/claude ~/bin/qwen; qwen later", "later: refused")
			term.enter("cd; claude; cd $ROOT", "cd into a project")
			term.wantFile(w.out+"/f", "a\n")

			term.enter("contain why $O/f", "to run: contain allow "+w.out+"/f")
			term.enter("contain allow $O/f", `Go ahead\? \[y/N\]`)
			term.enter("y", "Allowed from the next run on")
			term.enter("claude last", "aliased: written")
			term.enter("contain undo --last --yes; echo undone $O", "undone /")
			term.wantFile(w.root+"/log", "aliased\n--flag\naliased\nprogram\nlater\n")

			term.enter("contain allow --remove $O/f; contain setup --remove", `Go ahead\? \[y/N\]`)
			term.enter("y", "unconfined again")
			term.wantFile(w.home+"/dotfiles/rc", c.text)
			if _, err := os.Readlink(filepath.Join(w.home, c.rc)); err != nil {
				t.Error(err)
			}
			open().enter("claude", "aliased: written")
		})
	}
}

// usedHome has three agents, and an rc file that is a link into the dotfiles. Its name needs quoting.
func usedHome(t *testing.T, rc, text string) world {
	w, err := newWorld(dirOutsideTmp(t))
	if err != nil {
		t.Fatal(err)
	}
	w.home += "/it's me"
	// With that directory, fish does not set about reading the manual pages.
	script := `mkdir -p bin dotfiles "$(dirname "$1")" .local/share/fish/generated_completions
printf %s "$2" >dotfiles/rc && ln -s "$PWD/dotfiles/rc" "$1" && git init -q dotfiles && git init -q "$ROOT"
for agent in claude pi gemini; do printf %s "$3" >bin/$agent && chmod +x bin/$agent; done`
	cmd := exec.Command("sh", "-ec", `mkdir "$HOME"; cd; `+script, "sh", rc, text, standIn)
	cmd.Env = w.env()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return w
}

// enter types a line, and waits for a pattern and then, unless that is a question, for the prompt.
func (t *terminal) enter(line, pattern string) {
	t.Helper()
	t.send(fmt.Sprintln(line))
	t.expect(pattern)
	if !strings.Contains(pattern, "y/N") {
		t.expect("ready> ")
	}
}

func (t *terminal) wantFile(path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Fatalf("%s holds %q (%v), want %q", path, got, err, want)
	}
}
