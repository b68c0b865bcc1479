//go:build linux

package plan

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
)

// A desk is a home with a checkout in it, and variables in which ~ stands for that home.
type desk struct {
	*testing.T
	home string
	vars []string
}

func newDesk(t *testing.T, vars ...string) desk {
	home, err := os.MkdirTemp("", "desk") // short, for the sockets' sake
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	d := desk{T: t, home: home, vars: append(vars, "HOME=~", "PATH=~/app/bin:~/bin")}
	d.write("app/file", "")
	return d
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) path(name string) string {
	path := filepath.Join(d.home, name)
	d.must(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (d desk) write(name, text string) { d.must(os.WriteFile(d.path(name), []byte(text), 0o755)) }

func (d desk) listen(names ...string) {
	for _, name := range names {
		listener, err := net.Listen("unix", d.path(name))
		d.must(err)
		d.Cleanup(func() { _ = listener.Close() })
	}
}

func (d desk) plan(o config.Options, args ...string) Plan {
	d.Helper()
	cmd := &exec.Cmd{Args: args}
	for _, v := range d.vars {
		cmd.Env = append(cmd.Env, strings.ReplaceAll(v, "~", d.home))
	}
	o.ContainmentRoot = d.path("app")
	p, err := New(cmd, o)
	d.must(err)
	return p
}

// inHome keeps the paths that are the desk's own.
func (d desk) inHome(paths []string) string {
	var names []string
	for _, path := range paths {
		if name, found := strings.CutPrefix(path, d.home); found {
			names = append(names, "~"+name)
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func (d desk) wantOpen(want string, presets ...catalog.PresetName) {
	d.Helper()
	if got := d.inHome(d.plan(config.Options{Presets: presets}).Policy.Restrictions().Sockets); got != want {
		d.Errorf("open with %q: got %q, want %q", presets, got, want)
	}
}

func TestOnlyWhatWorkNeedsStaysOpen(t *testing.T) {
	d := newDesk(t, "SSH_AUTH_SOCK=~/agent", "XDG_RUNTIME_DIR=~/run", "WAYLAND_DISPLAY=wayland-1", "DOCKER_HOST=unix://~/engine")
	d.listen("agent", "my vault", "run/wayland-1", "run/bus", "engine", "db/.s.PGSQL.5439", "db/admin", ".cache/git/credential/socket")
	d.write(".ssh/config", "Host *\r\n\tidentityagent = \"~/my vault\"\r\n")
	const usual = "~/.cache/git/credential/socket ~/agent ~/db/.s.PGSQL.5439 "
	d.wantOpen(usual + "~/my vault ~/run/wayland-1")
	d.wantOpen(usual+"~/engine ~/my vault ~/run/bus ~/run/wayland-1", "docker", "dbus")
}

func TestGpgAgentIsOpenOnlyForSigning(t *testing.T) {
	d := newDesk(t)
	d.listen(".gnupg/S.gpg-agent")
	d.write("app/.git/config", "[commit]\ngpgsign = true\n")
	d.write(".gitconfig", "[commit]\ngpgsign = false\n[includeIf \"gitdir:~/\"]\npath = work.inc\n")
	d.wantOpen("")
	d.wantOpen("~/.gnupg ~/.gnupg/S.gpg-agent", "gpg")
	d.write("work.inc", "[commit]\r\n\tgpgSign = true\r\n")
	d.wantOpen("~/.gnupg/S.gpg-agent")
}

func TestAVariableOrALinkOpensNoOtherServer(t *testing.T) {
	d := newDesk(t, "SSH_AUTH_SOCK=~", "PGHOST=~", "MYSQL_UNIX_PORT=~/app/link")
	d.listen("editor")
	d.must(os.Symlink(d.path("editor"), d.path("app/link")))
	d.wantOpen("")
}

func TestAnOlderKernelLosesTheWaysToKnownServers(t *testing.T) {
	d := newDesk(t, "TMUX=~/tmux,1,0", "NVIM=~/editor", "DOCKER_HOST=unix://~/engine", "DBUS_SESSION_BUS_ADDRESS=unix:path=~/bus")
	d.listen("tmux", "editor", "engine", "bus")
	probe := canCloseSockets
	t.Cleanup(func() { canCloseSockets = probe })
	for _, c := range []struct {
		closes  bool
		options config.Options
		want    string
	}{
		{true, config.Options{}, "TMUX"},
		{false, config.Options{}, "TMUX NVIM DOCKER_HOST DBUS_SESSION_BUS_ADDRESS"},
		{false, config.Options{Presets: []catalog.PresetName{"docker", "dbus"}, Sockets: []string{d.path("tmux")}}, "NVIM"},
		{false, config.Options{IsolateSockets: core.ModeOff}, ""},
	} {
		canCloseSockets = func(core.Policy) bool { return c.closes }
		var changed []string
		for _, addition := range d.plan(c.options).Additions {
			name, _, _ := strings.Cut(addition.Variable, "=")
			changed = append(changed, name+addition.Unset)
		}
		if got := strings.Join(changed, " "); got != c.want {
			t.Errorf("%+v: changes %q", c, got)
		}
	}
	if got := d.inHome(d.plan(config.Options{}).Policy.Restrictions().KnownSockets); got != "~/bus ~/editor ~/engine ~/tmux" {
		t.Errorf("the backend is asked to cover %q", got)
	}
}

func TestWithoutAProxyAnAgentIsToldWhatToInstall(t *testing.T) {
	d := newDesk(t, "XDG_RUNTIME_DIR=~/run")
	isTold := func(command string) bool {
		return strings.Contains(strings.Join(d.plan(config.Options{}, command).Notices, ""), "install xdg-dbus-proxy")
	}
	if isTold("copilot") {
		t.Error("told, though there is no bus")
	}
	d.listen("run/bus")
	d.write("app/bin/xdg-dbus-proxy", "") // a command could have written this one
	if !isTold("copilot") || isTold("make") {
		t.Error("want a notice for copilot alone")
	}
	d.write("bin/xdg-dbus-proxy", "")
	if isTold("copilot") {
		t.Error("told, though the proxy is installed")
	}
}
