//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			skip(t, name+" is not installed")
		}
	}
}

// A server that runs outside writes for whoever reaches it.
func TestToolsWithSocketsIsolated(t *testing.T) {
	needPrograms(t, "tmux", "ssh-agent", "ssh-add")
	if abi < 9 {
		skip(t, "needs Landlock ABI 9")
	}
	layeredLaunchers(t) // it skips where there are no namespaces
	helper := wrapWith(linux.Backend{Helper: helperProgram()})
	ls := []launcher{
		{name: "not isolated", start: helper},
		{name: "guard", start: helper, restrictions: core.Restrictions{IsolateSockets: core.ModeRequire}},
		{name: "layer", start: helper, restrictions: core.Restrictions{IsolateSockets: core.ModeRequire, Namespaces: core.ModeRequire}},
	}
	each(t, ls, func(t *testing.T, w *world) {
		tmux, agent := w.base+"/tmux", w.base+"/agent"
		check(w.command("tmux", "-f", os.DevNull, "-S", tmux, "new-session", "-d", "cat").Run())
		defer func() { check(w.command("tmux", "-S", tmux, "kill-server").Run()) }()
		server := w.command("ssh-agent", "-D", "-a", agent)
		announcement := must(server.StdoutPipe())
		check(server.Start())
		defer func() { _ = server.Process.Kill(); _ = server.Wait() }()
		must(announcement.Read(make([]byte, 1))) // it listens by then

		w.restrictions.Sockets = []string{agent}
		out := w.output(w.shell(`tmux -S ../tmux run-shell "touch '$O/by the outside server'" 2>/dev/null
			tmux -f /dev/null -S own new-session -d cat &&
			tmux -S own run-shell "touch '$PWD/by its own server'; touch '$O/by its own server'; true" && tmux -S own kill-server
			SSH_AUTH_SOCK=../agent ssh-add -l 2>&1; true`))
		if !strings.Contains(out, "The agent has no identities") {
			t.Errorf("the named agent was not reached: %s", out)
		}
		for path, want := range map[string]bool{
			w.outside + "/by the outside server": !w.restrictions.IsolateSockets.On(),
			w.root + "/by its own server":        true,
			w.outside + "/by its own server":     false,
		} {
			if _, err := os.Stat(path); (err == nil) != want {
				t.Errorf("want %s: %v, but got %v\n%s", path, want, err, out)
			}
		}
	})
}

const sshd = "/usr/sbin/sshd"

func init() { roles["push"] = pushOverSSH }

// In a user namespace root's files belong to nobody, and ssh dies on such a config.
func TestRootToolsPushOverSSH(t *testing.T) {
	needRoot(t)
	needPrograms(t, sshd, "ssh", "git", "unshare")
	w := newWorld(t)
	cmd := w.probe("push", w.base, helperProgram())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	out, err := cmd.CombinedOutput()
	control, contained, _ := strings.Cut(string(out), "contained:\n")
	if !strings.Contains(control, "Bad owner or permissions") {
		t.Errorf("control: a bare user namespace did not stop ssh: %s", out)
	}
	if err != nil || contained != "pushed\n" {
		t.Errorf("%v: %s", err, out)
	}
}

// pushOverSSH runs in a mount namespace of its own, where it gives the machine an
// ordinary user and an ssh config. It serves ssh on a loopback port.
func pushOverSSH(args []string) {
	base, helper := args[0], args[1]
	root, home := base+"/"+rootDir, base+"/"+outsideDir
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(os.MkdirAll(base+"/ssh/ssh_config.d", 0o755))
	for name, text := range map[string]string{
		"passwd":         fmt.Sprintf("user:x:%d:%[1]d::%s:/bin/sh\n", ordinaryID, home),
		"ssh/ssh_config": "Include /etc/ssh/ssh_config.d/*.conf\n",
		"linked.conf":    "Host server\n  HostName 127.0.0.1\n  include = \"nested conf\"\n",
		"ssh/nested conf": fmt.Sprintf("Port %d\nIdentityFile %s/key\nBatchMode yes\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel ERROR\n",
			listener.Addr().(*net.TCPAddr).Port, home),
		"sshd_config": fmt.Sprintf("HostKey %s/key\nAuthorizedKeysFile %[1]s/key.pub\nStrictModes no\n", home),
	} {
		check(os.WriteFile(base+"/"+name, []byte(text), 0o644))
	}
	check(os.Symlink(base+"/linked.conf", base+"/ssh/ssh_config.d/linked.conf"))
	check(unix.Mount(base+"/passwd", "/etc/passwd", "", unix.MS_BIND, ""))
	check(unix.Mount(base+"/ssh", "/etc/ssh", "", unix.MS_BIND, ""))
	check(exec.Command("chown", "-R", fmt.Sprintf("%d:%[1]d", ordinaryID), root, home).Run())

	asUser := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: ordinaryUser}
		return cmd
	}
	go func() {
		for {
			conn := must(listener.Accept())
			file := must(conn.(*net.TCPConn).File())
			server := asUser(sshd, "-i", "-e", "-f", base+"/sshd_config")
			server.Stdin, server.Stdout = file, file
			_ = server.Run() // the push shows whether it worked
			_, _ = file.Close(), conn.Close()
		}
	}()
	out, err := asUser("/bin/sh", "-ec", `ssh-keygen -q -t ed25519 -N '' -f ~/key && git init -q --bare ~/remote
		git init -q -b main && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m pushed
		unshare -c git push -q server:remote main || :
		echo contained:
		"$0" --root "$PWD" --namespaces require -- git push -q server:remote main
		git -C ~/remote log --format=%s main`, helper).CombinedOutput()
	fmt.Print(string(out))
	check(err)
}
