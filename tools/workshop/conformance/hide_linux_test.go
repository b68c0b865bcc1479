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

	"golang.org/x/sys/unix"
)

func TestRootHiddenPathIsHiddenUnderItsBindMounts(t *testing.T) {
	needRoot(t)
	each(t, withControl(layeredLaunchers(t)[:1]), func(t *testing.T, w *world) {
		w.hide(w.outside+"/key", w.outside+"/key")
		alias := w.base + "/" + siblingDir
		check(unix.Mount(w.outside, alias, "", unix.MS_BIND, ""))
		t.Cleanup(func() { check(unix.Unmount(alias, unix.MNT_DETACH)) })
		if out := w.output(w.command("cat", alias+"/key")); (out == secret) == w.layered {
			t.Errorf("read %q", out)
		}
	})
}

func init() { roles["push with hidden keys"] = pushWithHiddenKeys }

func TestRootToolsPushThroughTheAgentWithHiddenKeys(t *testing.T) {
	needRoot(t)
	needPrograms(t, sshd, "ssh", "ssh-agent", "git")
	w := newWorldIn(t, "/var/tmp")
	cmd := w.probe("push with hidden keys", w.base, cliProgram())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	out, err := cmd.CombinedOutput()
	const want = "control: 2\nhidden: 0\nin the checkout: closed\nno agent: refused\npushed\n"
	if err != nil || !strings.HasSuffix(string(out), want) {
		t.Errorf("%v: %s", err, out)
	}
}

// pushWithHiddenKeys runs in a mount namespace of its own, where it gives the machine an
// ordinary user.
func pushWithHiddenKeys(args []string) {
	base, cli := args[0], args[1]
	root, home := base+"/"+rootDir, base+"/"+outsideDir
	check(os.WriteFile(base+"/passwd", fmt.Appendf(nil, "user:x:%d:%[1]d::%s:/bin/sh\n", ordinaryID, home), 0o644))
	check(unix.Mount(base+"/passwd", "/etc/passwd", "", unix.MS_BIND, ""))
	check(exec.Command("chown", "-R", fmt.Sprintf("%d:%[1]d", ordinaryID), root, home).Run())
	port := serveSSH(base+"/sshd_config", fmt.Sprintf("HostKey %s/host\nAuthorizedKeysFile %[1]s/.ssh/work.pub\nStrictModes no\n", home))
	cmd := exec.Command("/bin/sh", "-ec", `mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/host; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/work
		printf 'Host server\nHostName 127.0.0.1\nPort %s\nIdentityFile ~/.ssh/work\nIdentitiesOnly yes\nBatchMode yes\n' "$1" >~/.ssh/config
		echo "[127.0.0.1]:$1 $(cat ~/host.pub)" >~/.ssh/known_hosts
		git init -q --bare ~/remote; git init -q -b main; git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m pushed
		hidden="$0 dev --with hide-secrets --hide f --"
		echo control: $("$0" dev -- grep -c PRIVATE ~/.ssh/work)
		echo hidden: $($hidden grep -c PRIVATE ~/.ssh/work)
		$hidden cat f 2>/dev/null || echo in the checkout: closed
		$hidden git push -q server:remote main 2>/dev/null || echo no agent: refused
		TMPDIR=/tmp ssh-agent sh -ec "ssh-add -q ~/.ssh/work; $hidden git push -q server:remote main"
		git -C ~/remote log --format=%s main`, cli, fmt.Sprint(port))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: ordinaryUser}
	out, err := cmd.CombinedOutput()
	fmt.Print(string(out))
	check(err)
}

// serveSSH serves as the ordinary user on a loopback port, until the process ends.
func serveSSH(file, config string) (port int) {
	check(os.WriteFile(file, []byte(config), 0o644))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			conn := must(listener.Accept())
			socket := must(conn.(*net.TCPConn).File())
			server := exec.Command(sshd, "-i", "-e", "-f", file)
			server.Stdin, server.Stdout, server.SysProcAttr = socket, socket, &syscall.SysProcAttr{Credential: ordinaryUser}
			_ = server.Run() // the client shows whether it worked
			_, _ = socket.Close(), conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}
