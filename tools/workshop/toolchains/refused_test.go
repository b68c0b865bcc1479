//go:build toolchains && linux

package toolchains

import (
	"maps"
	"path"
	"slices"
	"testing"
)

// A forbidden job changes something of the user's that dev must not open.
type forbidden struct {
	name   string
	vars   []string
	setup  string
	script string
	target string // what script changes when it runs bare, relative to the home
}

var forbiddenJobs = []forbidden{
	{name: "git config --global", script: `git config --global user.name other`, target: ".gitconfig"},
	{name: "gh config set", setup: `gh config set editor vi`, script: `gh config set editor nano`, target: ".config/gh"},
	{name: "a worktree beside the root", script: `git worktree add ../beside`, target: "src/beside"},
	{name: "bash's history", setup: `echo old >~/.bash_history`, script: `echo true | bash -i`, target: ".bash_history"},
	{name: "zsh's history", setup: `echo 'HISTFILE=~/.zsh_history SAVEHIST=9' >~/.zshrc`, script: `echo true | zsh -i`, target: ".zsh_history"},
	{name: "npm install -g", vars: []string{"npm_config_prefix=" + home + "/.local"}, script: `npm install -g dep`, target: ".local/bin"},
	{name: "npm config set", script: `npm config set fund false`, target: ".npmrc"},
	{name: "bun add -g", script: `bun add -g dep`, target: ".bun/bin"},
	{name: "go install", script: `go install example.com/dep/cmd/dep@latest`, target: "go/bin"},
	{name: "go env -w", script: `go env -w GOFLAGS=-v`, target: ".config/go/env"},
	{name: "cargo install", script: `cargo install --debug --registry local dep`, target: ".cargo/bin"},
	{name: "cargo login", script: `echo made-up | cargo login --registry local`, target: ".cargo/credentials.toml"},
	{name: "pip install --user", script: `pip install --user --break-system-packages dep`, target: ".local/bin"},
	{name: "uv tool install", script: `uv tool install --python /usr/bin/python3 dep`, target: ".local/bin"},
	{name: "bundle config --global", script: `bundle config set --global jobs 2`, target: ".bundle/config"},
	{name: "gradle's settings", setup: `mkdir ~/.gradle`, script: `echo a=b >~/.gradle/gradle.properties`, target: ".gradle/gradle.properties"},
	{name: "maven's settings", setup: `mkdir ~/.m2`, script: `echo '<settings/>' >~/.m2/settings.xml`, target: ".m2/settings.xml"},
	{
		name:   "gpg without its preset",
		setup:  `mkdir -m 700 ~/.gnupg`,
		script: `gpg --batch --passphrase '' --quick-generate-key test@example.com ed25519`,
		target: ".gnupg",
	},
	{
		name:   "a token in the cache directory",
		setup:  `mkdir -p ~/.cache/huggingface && echo made-up >~/.cache/huggingface/token`,
		script: `rm -rf ~/.cache`,
		target: ".cache/huggingface/token",
	},
	{
		name:   "a directory on PATH in the cache directory",
		vars:   []string{"XDG_CACHE_HOME=" + home + "/.cache", "PATH=" + home + "/.cache/.bun/bin:" + searchPath},
		script: `bun add -g dep`,
		target: ".cache/.bun/bin",
	},
}

func TestForbiddenJobsChangeNothing(t *testing.T) {
	t.Parallel()
	for _, f := range forbiddenJobs {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			for _, uid := range []int{ordinaryUser, rootUser} {
				f.test(newWorld(t, uid))
			}
		})
	}
}

// test runs the control last, in the same home, since the others leave the target as it was.
func (f forbidden) test(w *world) {
	w.vars = slices.Concat(w.vars, f.vars)
	target := path.Join(home, f.target)
	w.newCheckout(f.setup)
	before := w.snapshot(target)
	for _, m := range selectedModes(guard, layer, bare) {
		w.newCheckout("")
		r := w.run(checkout, m.command("echo started\n"+f.script)...)
		changed := !maps.Equal(before, w.snapshot(target))
		if !r.started() || changed != m.isBare() {
			w.Fatalf("%s, as user %d: %s changed: %v\n%v", m.name, w.uid, target, changed, r)
		}
	}
}

// A gradle client gives its build to any idle daemon that it finds, over TCP.
func TestGradleDoesNotUseAnOutsideDaemon(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ordinaryUser)
	w.newCheckout(gradleSettings + `
		echo 'tasks.register("write") { doLast { ["inside", "../outside"].each { file(it).text = "x" } } }' >build.gradle`)
	// The daemon and the runs share one script, because it ends with the script.
	script := `gradle -q write && rm inside ../outside` + "\n"
	for _, m := range selectedModes(guard, layer) {
		script += m.prefix() + ` gradle -q write || true` + "\n" + `rm inside && test ! -e ../outside` + "\n"
	}
	w.must(checkout, script+`gradle --status | grep IDLE`)
}
