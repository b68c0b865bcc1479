package main

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/ralphint/contain"
)

// A door is one way into a run. Each must give the same boundary.
type door func(w world, cmd *exec.Cmd) error

func throughCLI(args ...string) door {
	return func(_ world, cmd *exec.Cmd) (err error) {
		cmd.Args = slices.Concat([]string{"contain"}, args, []string{"--"}, cmd.Args)
		cmd.Path, err = exec.LookPath("contain")
		return errors.Join(err, cmd.Run())
	}
}

func bare(_ world, cmd *exec.Cmd) error { return cmd.Run() }

var doors = map[string]door{
	"run":            throughCLI("run"),
	"run with guard": throughCLI("run", "--no-namespaces"),
	"dev":            throughCLI("dev"),
	"Start": func(w world, cmd *exec.Cmd) error {
		process, err := ralphint.Start(context.Background(), cmd, ralphint.Options{ContainmentRoot: w.root})
		if err != nil {
			return err
		}
		return process.Wait()
	},
	"Wrap": func(w world, cmd *exec.Cmd) error {
		name, args, err := contain.Policy{Root: w.root}.Wrap(cmd.Path, cmd.Args[1:])
		if err != nil {
			return err
		}
		cmd.Path, cmd.Args = name, append([]string{name}, args...)
		return cmd.Run()
	},
}

// A desktop is a world with servers of its own, and the variables that lead to them.
type desktop struct {
	*testing.T
	world
	vars []string
}

func newDesktop(t *testing.T, programs ...string) *desktop {
	needContainment(t)
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			skip(t, program+" is not installed")
		}
	}
	w, err := newWorld(dirOutsideTmp(t))
	if err != nil {
		t.Fatal(err)
	}
	return &desktop{T: t, world: w, vars: append(w.env(), "XDG_RUNTIME_DIR="+w.out)}
}

func (d *desktop) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = d.root, d.vars
	return cmd
}

func (d *desktop) needClosedSockets() {
	plan, err := ralphint.NewPlan(&exec.Cmd{}, ralphint.Options{ContainmentRoot: d.root, IsolateSockets: core.ModeAuto})
	if err != nil {
		d.Fatal(err)
	}
	if !plan.Outside.Closed {
		d.Skip("this kernel cannot close every socket, which takes Landlock ABI 9")
	}
}

// sh returns all that the script printed, and whether it succeeded.
func (d *desktop) sh(through door, script string) (string, bool) {
	var out strings.Builder
	cmd := d.command(script)
	cmd.Stdout, cmd.Stderr = &out, &out
	err := through(d.world, cmd)
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		d.Fatal(err)
	}
	return out.String(), err == nil
}

func (d *desktop) must(through door, script string) string {
	d.Helper()
	out, ok := d.sh(through, script)
	if !ok {
		d.Fatalf("%s failed:\n%s", script, out)
	}
	return strings.TrimSpace(out)
}

// serve starts a server that prints a line when it is ready.
func (d *desktop) serve(script string) {
	cmd := d.command("exec " + script)
	out, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { _ = errors.Join(cmd.Process.Kill(), cmd.Wait()) })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		d.Fatalf("%s: %v", script, err)
	}
}

func TestTheOutsideTmuxIsClosedAndOneInsideWorks(t *testing.T) {
	d := newDesktop(t, "tmux")
	d.needClosedSockets()
	d.must(bare, `tmux -f /dev/null -S "$O/tmux" new -d cat`)
	t.Cleanup(func() { d.must(bare, `tmux -S "$O/tmux" kill-server`) })
	d.vars = append(d.vars, "TMUX="+d.out+"/tmux,1,0")
	escapes := func(through door) bool {
		d.sh(through, `tmux run-shell "touch $O/escaped"; tmux -S "$O/tmux" run-shell "touch $O/escaped"`)
		return os.Remove(d.out+"/escaped") == nil
	}
	for name, through := range map[string]door{
		"no boundary": bare, "--socket": throughCLI("run", "--socket", d.out+"/tmux"), "off": throughCLI("run", "--no-isolate-sockets"),
	} {
		if !escapes(through) {
			t.Errorf("the control, %s, wrote nothing", name)
		}
	}
	for name, through := range doors {
		if escapes(through) {
			t.Errorf("%s: tmux wrote outside", name)
		}
		d.must(through, `tmux -f /dev/null new -d cat && tmux run-shell "touch $ROOT/inside" && tmux kill-server && rm inside`)
	}
}

func TestANamedSocketShowsInThePrivateTmp(t *testing.T) {
	d := newDesktop(t, "tmux")
	d.needClosedSockets()
	dir := d.must(bare, "mktemp -d -p /tmp")
	d.vars = append(d.vars, "TMUX_TMPDIR="+dir)
	t.Cleanup(func() { d.must(bare, `tmux kill-server; rm -r "$TMUX_TMPDIR"`) })
	socket := d.must(bare, `tmux -f /dev/null new -d cat && tmux display -p '#{socket_path}'`)
	if _, ok := d.sh(doors["dev"], "tmux -S "+socket+" ls"); ok {
		t.Error("it connects without the flag")
	}
	d.must(throughCLI("dev", "--socket", socket), "tmux -S "+socket+" ls")
}

func TestAServerThatStopsAfterThePlanDoesNotFailTheRun(t *testing.T) {
	d := newDesktop(t)
	listener, err := net.Listen("unix", d.out+"/agent")
	if err != nil {
		t.Fatal(err)
	}
	d.vars = append(d.vars, "SSH_AUTH_SOCK="+d.out+"/agent")
	cmd := d.command("true")
	cmd.Dir = d.out // which earns a notice, between the plan and the start
	process, err := ralphint.Start(t.Context(), cmd, ralphint.Options{ContainmentRoot: d.root, OnNotice: func(string) { _ = listener.Close() }})
	if err != nil || process.Wait() != nil || listener.Close() == nil {
		t.Errorf("the run failed (%v), or the server never stopped", err)
	}
}

func TestSSHAgentStaysOpen(t *testing.T) {
	d := newDesktop(t, "ssh-agent")
	d.vars = append(d.vars, "SSH_AUTH_SOCK="+d.out+"/agent")
	d.serve(`ssh-agent -D -a "$SSH_AUTH_SOCK"`)
	d.must(bare, `ssh-keygen -q -t ed25519 -N '' -f "$O/key" && ssh-add "$O/key"`)
	for _, through := range doors {
		d.must(through, "ssh-add -l")
	}
}

const busConfig = `<busconfig><type>session</type><listen>unix:runtime=yes</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func TestTheSessionBusGivesOnlyTheKeyring(t *testing.T) {
	d := newDesktop(t, "dbus-daemon", "dbus-send", "dbus-test-tool", "xdg-dbus-proxy")
	d.needClosedSockets()
	d.must(bare, `echo '`+busConfig+`' >"$O/bus.conf"`)
	d.serve(`dbus-daemon --config-file="$O/bus.conf" --print-address`)
	const keyring, settings = "org.freedesktop.secrets", "ca.desrt.dconf"
	call := func(name string) string { return "dbus-send --session --print-reply --dest=" + name + " / a.b.Call" }
	for _, name := range []string{keyring, settings} {
		d.serve(`sh -c '(until ` + call(name) + ` 2>/dev/null; do kill -0 $$ || exit; sleep 0.05; done) & exec dbus-test-tool echo --name=` + name + `'`)
	}
	d.must(throughCLI("run", "--with", "dbus"), call(settings))
	for name, through := range doors {
		d.must(through, call(keyring))
		for _, address := range []string{"", "DBUS_SESSION_BUS_ADDRESS=unix:path=$O/bus "} {
			if _, ok := d.sh(through, address+call(settings)); ok {
				t.Errorf("%s: %sreached the settings", name, address)
			}
		}
		if left, _ := filepath.Glob(d.out + "/contain-bus-*"); len(left) > 0 {
			t.Errorf("%s left %q", name, left)
		}
	}
}

func TestWhyNamesAClosedSocketAndItsFix(t *testing.T) {
	d := newDesktop(t)
	d.needClosedSockets()
	d.vars = append(d.vars, "DOCKER_HOST=unix://"+d.out+"/engine")
	for name, fix := range map[string]string{"engine": "--with docker", "bus": "--with dbus", "other": "--socket " + d.out + "/other"} {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: d.out + "/" + name})
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		for _, form := range []string{"contain why FLAGS $O/" + name, "contain run FLAGS -- contain why $O/" + name} {
			if out, ok := d.sh(bare, strings.Replace(form, "FLAGS", "", 1)); ok || !strings.Contains(out, fix) {
				t.Errorf("%s:\n%s", form, out)
			}
			d.must(bare, strings.Replace(form, "FLAGS", fix, 1))
		}
		_ = listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
		if client, err := listener.Accept(); err == nil {
			t.Errorf("the server at %s saw a client", client.LocalAddr())
		}
	}
}

func TestExplainNamesARefusedSocketAndItsFix(t *testing.T) {
	d := newDesktop(t, "ssh-agent")
	d.needClosedSockets()
	d.serve(`ssh-agent -D -a "$O/unnamed"`)
	const client = `SSH_AUTH_SOCK=$O/unnamed ssh-add -D`
	for _, profile := range []string{"run", "dev"} {
		out, ok := d.sh(throughCLI(profile, "--explain"), client)
		if ok || !strings.Contains(out, "connect  "+d.out+"/unnamed") || !strings.Contains(out, "to allow: --socket "+d.out+"/unnamed") {
			t.Errorf("%s:\n%s", profile, out)
		}
		d.must(throughCLI(profile, "--socket", d.out+"/unnamed"), client)
	}
}

func TestEveryDoorGivesScratchSpaceAndTheProvidersState(t *testing.T) {
	d := newDesktop(t)
	t.Setenv("HOME", d.home)
	for provider, state := range map[string]string{"claude": ".claude", "codex": ".codex", "opencode": ".local/state/opencode"} {
		script := `#!/bin/sh
			echo "$@" >"$HOME/` + state + `/args" && file=$(mktemp) && rm "$file" && ! echo x 2>/dev/null >>"$O/f"`
		if err := os.WriteFile(d.out+"/"+provider, []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		for name, through := range doors {
			cmd := exec.Command(d.out + "/" + provider)
			cmd.Dir, cmd.Env = d.root, d.vars
			if err := errors.Join(through(d.world, cmd), os.Remove(d.home+"/"+state+"/args")); err != nil {
				t.Errorf("%s through %s: %v", provider, name, err)
			}
		}
	}
	for name, through := range doors {
		cmd := exec.Command(d.out+"/claude", "--bg", "hello")
		cmd.Dir, cmd.Env = d.root, d.vars
		if through(d.world, cmd) == nil || os.Remove(d.home+"/.claude/args") == nil {
			t.Errorf("%s: claude --bg ran", name)
		}
	}
}

func TestEveryDoorUsesNamespacesWhereTheyWork(t *testing.T) {
	d := newDesktop(t)
	if out, ok := d.sh(throughCLI("run", "--namespaces"), "true"); !ok {
		skip(t, out)
	}
	const script = `readlink /proc/self/ns/mnt`
	own := d.must(bare, script)
	for name, through := range doors {
		if isOwn := d.must(through, script) == own; isOwn != (name == "run with guard") {
			t.Errorf("%s: shares this process's mounts: %v", name, isOwn)
		}
		if _, ok := d.sh(through, `test "$(dirname "$(mktemp -p /tmp)")" = /tmp`); ok != (name == "dev") {
			t.Errorf("%s: can write /tmp: %v", name, ok)
		}
	}
}
