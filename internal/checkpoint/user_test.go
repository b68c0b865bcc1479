//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// Root ignores modes, so as root the tests that depend on them run a second
// time, as nobody.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("all the tests run as an ordinary user already")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "nobody")
	w := newWorld(t)
	w.Must(err)
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	w.Must(err)
	program, err := os.ReadFile(self)
	w.Must(err)
	w.Must(os.WriteFile(dir+"/test", program, 0o755))
	w.Must(os.Chown(dir, nobody, nobody))
	cmd := exec.Command(dir+"/test", "-test.run=Random|AnUndoMayBeKilled|Unreadable|ReadOnly", fmt.Sprint("-seeds=", *seeds/2))
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func needOrdinaryUser(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("TestAsAnOrdinaryUser runs this")
	}
}

func TestUnreadableFiles(t *testing.T) {
	needOrdinaryUser(t)
	w := newRepo(t)
	w.sh("echo x >locked; mkdir shut; chmod 0 locked shut")
	if lines := w.run("true").Lines(); len(lines) > 0 {
		t.Errorf("the summary is %q", lines)
	}
	run := w.run("rm -f locked; echo run >src/a; chmod 0 src/a src .git .")
	if _, left := w.undo(run.ID); left != "locked" {
		t.Errorf("left alone: %s", left)
	}
	w.expect("cat src/a; git log --format=%s", "two\ntwo\none")
}

func TestAReadOnlyStore(t *testing.T) {
	needOrdinaryUser(t)
	w := newRepo(t)
	run := w.save()
	w.sh("echo x >.envrc; chmod -R a-w " + storeDir)
	summary, err := run.Finish(t.Context())
	if err == nil || len(summary.RunsLater) != 1 {
		t.Errorf("got %v, %v; want the alarm and an error", summary, err)
	}
	_, err = Save(t.Context(), w.request())
	if err == nil || !strings.Contains(err.Error(), "permission denied") || !strings.Contains(err.Error(), "XDG_STATE_HOME") {
		t.Errorf("got %v; want the cause and the fix", err)
	}
	_, err = w.tryUndo("")
	if err == nil {
		t.Error("an undo ran without its checkpoint")
	}
	w.expect("cat .envrc", "x")
}

func TestRootKeepsOwnersAndStaysOutOfAnothersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	w := newWorld(t)
	w.sh("mkdir d; echo x >d/f; chown -R 1234:5678 d; chmod 4755 d/f")
	w.undo(w.run("rm -r d").ID)
	w.expect("find d -user 1234 -group 5678; find d -perm -4000", "d\nd/f\nd/f")

	w.sh("rm -r ~/.local; chown 1234 ~")
	_, err := Save(t.Context(), w.request())
	if err == nil {
		t.Error("root saved in another user's home")
	}
	w.expect("ls -A ~", "")
}
