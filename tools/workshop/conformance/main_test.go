//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// probeArg, followed by a role's name, turns the test binary into a probe.
const probeArg = "-as-probe"

var (
	self = must(os.Executable())

	// roles are what a probe can be asked to do. They panic if they cannot set up.
	roles = map[string]func(args []string){}
)

func TestMain(m *testing.M) {
	runHelperIfAsked()
	if len(os.Args) > 2 && os.Args[1] == probeArg {
		roles[os.Args[2]](os.Args[3:])
		return
	}
	flag.Parse()
	syscall.Umask(0o022)
	// Root becomes other users, who cannot enter a temp directory that is private.
	if os.Getuid() == 0 && must(os.Stat(os.TempDir())).Mode()&0o001 == 0 {
		check(os.Unsetenv("TMPDIR"))
	}
	// A file that the suite inherits, such as a lock, would keep the guard on under the layer.
	for fd := 3; fd < 256; fd++ {
		syscall.CloseOnExec(fd)
	}
	defer buildPrograms()()
	m.Run()
}

// TestRootRerunsTheSuiteAsAnOrdinaryUser matters because root passes the
// permission checks that a backend itself may depend on.
func TestRootRerunsTheSuiteAsAnOrdinaryUser(t *testing.T) {
	rerunAs(t, ordinaryUser, fmt.Sprint("-test.short=", testing.Short()), "-test.skip=^TestRoot|Race$|Pidfd")
}

func rerunAs(t *testing.T, user *syscall.Credential, flags ...string) {
	needRoot(t)
	t.Parallel()
	w := newWorld(t)
	check(os.Chown(w.base, ordinaryID, ordinaryID))
	args := append(programFlags(), "-test.v")
	cmd := exec.CommandContext(t.Context(), w.copyOfSelf(), append(args, flags...)...)
	cmd.Dir, cmd.Env = w.base, append(os.Environ(), "TMPDIR="+w.base, "HOME="+w.outside)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, line := range tallyPattern.FindAll(out, -1) {
		t.Logf("%s", line)
	}
}

const ordinaryID, otherID = 54321, 54322

// The second group lets an ordinary user's chown make a real change.
var ordinaryUser = &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID, Groups: []uint32{otherID}}

// copyOfSelf returns a copy of the test binary that any user can run.
func (w *world) copyOfSelf() string {
	path := filepath.Join(w.base, "conformance.test")
	// A child does the writing, so that no parallel fork holds the file open (ETXTBSY).
	check(exec.Command("cp", self, path).Run())
	return path
}

// skip gives up on a proof that this machine cannot run, which CI may not do.
func skip(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("cannot skip in CI: %s", reason)
	}
	t.Skip(reason)
}

// needRoot guards the tests named TestRoot*, which other users leave out with -skip.
func needRoot(t *testing.T) {
	t.Helper()
	if !isFullRoot() {
		skip(t, "needs root, with the right to mount")
	}
}

func check(err error) {
	if err != nil {
		panic(fmt.Errorf("set-up failed: %w", err))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
