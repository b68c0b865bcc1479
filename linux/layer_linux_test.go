package linux

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

func init() {
	roles["layered host"] = func(args []string) {
		cmd := exec.Command(args[1], args[2:]...)
		cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
		err := Start(site{root: args[0]}.restricted(withLayer), cmd, Options{})
		if err != nil && strings.Contains(err.Error(), "the launch was ended") {
			// The signal went to the group, and is ending this process too, on another thread.
			time.Sleep(patience)
		}
		must(0, err)
		_ = cmd.Wait()
		Exit(status(cmd))
	}
	roles["connect"] = func(paths []string) {
		for _, path := range paths {
			_, err := net.Dial("unix", path)
			fmt.Println(err == nil)
		}
	}
	// Unlike mv, this does not copy when it cannot rename.
	roles["rename"] = func(args []string) {
		if err := os.Rename(args[0], args[1]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	}
}

var withLayer = core.Restrictions{Namespaces: core.ModeRequire}

func (s site) restricted(r core.Restrictions, grants ...core.Grant) core.Policy {
	return must(must(core.NewPolicy(s.root, grants...)).Restrict(r))
}

// script returns a shell in the root. $O is the outside, and "as" plays a role.
func (s site) script(text string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", `as() { "$SELF" --role "$@"; }; `+text)
	cmd.Dir, cmd.Env = s.root, append(os.Environ(), "O="+s.outside, "SELF="+self(), "LC_ALL=C")
	return cmd
}

// An outcome is what came of a command under Start.
type outcome struct {
	output  string
	failed  bool
	support core.Support
}

func runInside(t *testing.T, p core.Policy, cmd *exec.Cmd) (got outcome) {
	t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	check(t, Start(p, cmd, Options{OnStart: func(s core.Support) { got.support = s }}))
	got.failed = cmd.Wait() != nil
	got.output = out.String()
	return got
}

func put(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func modeOf(path string) os.FileMode { return must(os.Stat(path)).Mode().Perm() }

// dirIn returns a new directory with a short path, for sockets.
func dirIn(t *testing.T, parent string) string {
	dir := must(filepath.EvalSymlinks(must(os.MkdirTemp(parent, "t"))))
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}

func serveSocket(t *testing.T, path string) string {
	t.Helper()
	if !strings.HasPrefix(path, "@") {
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	}
	listener := must(net.Listen("unix", path))
	t.Cleanup(func() { _ = listener.Close() })
	return path
}

func TestLayerKeepsIdsAndTrapsNothing(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	put(t, s.outside+"/f", "")
	const describe = `id -u; id -g; grep -E '^Cap(Prm|Eff|Amb|Inh)' /proc/self/status; pwd; `
	want := string(must(s.script(describe).Output()))
	// A guard would need the listener that the last line takes.
	got := runInside(t, s.restricted(withLayer), s.script(describe+`chmod 600 "$O/f" 2>/dev/null; as filtered listener /bin/true`))
	if got.output != want || got.failed || modeOf(s.outside+"/f") != 0o644 {
		t.Errorf("got %+v, and bare %q", got, want)
	}
	if support := got.support; support.Guard || len(support.Gaps) > 0 || !slices.Equal(support.Enforced, []core.Feature{core.FeatureNamespaces}) {
		t.Errorf("OnStart reports %+v", support)
	}
}

func TestLayerReopensATerminalAndNeedsNoGuard(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	master := must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	defer master.Close()
	check(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	name := fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)))
	terminal := must(os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0))
	defer terminal.Close()
	before := modeOf(name)
	command := func() *exec.Cmd {
		must(master.WriteString("typed\n"))
		cmd := s.script(`tty; read line; echo "$line"; chmod 604 /proc/self/fd/0 2>/dev/null`)
		cmd.Stdin = terminal
		return cmd
	}
	got := runInside(t, s.restricted(withLayer), command())
	if got.output != name+"\ntyped\n" || got.support.Guard || modeOf(name) != before {
		t.Errorf("got %+v, and the mode %v", got, modeOf(name))
	}
	if err := command().Run(); err != nil || modeOf(name) != 0o604 {
		t.Errorf("control: %v, and the mode %v", err, modeOf(name))
	}
}

func TestLayerSharesAnInputsOffsetAndNeedsNoGuard(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	for _, dir := range []string{s.root, s.outside} {
		put(t, dir+"/input", "zero\none\ntwo\n")
		input := must(os.Open(dir + "/input"))
		defer input.Close()
		must(input.Seek(5, 0))
		cmd := s.script(`read line; echo "$line"`)
		cmd.Stdin = input
		got := runInside(t, s.restricted(withLayer), cmd)
		if offset := must(input.Seek(0, 1)); got.support.Guard || got.output != "one\n" || offset != 9 {
			t.Errorf("with input from %s: %+v, and the offset %d", dir, got, offset)
		}
	}
}

func TestLayerCopiesOutputInOrderAndNeedsNoGuard(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	log := must(os.Create(s.outside + "/log"))
	defer log.Close()
	must(log.WriteString("before\n"))
	cmd := s.script(`echo 1; echo 2 >&2; head -c 300000 /dev/zero; echo 3 >/dev/stdout`)
	cmd.Stdout, cmd.Stderr = log, log
	var support core.Support
	check(t, Start(s.restricted(withLayer), cmd, Options{OnStart: func(got core.Support) { support = got }}))
	check(t, cmd.Wait())
	must(log.WriteString("after\n"))
	if got := contents(log.Name()); support.Guard || got != "before\n1\n2\n"+strings.Repeat("\x00", 300000)+"3\nafter\n" {
		t.Errorf("got %d bytes, %.20q, with %+v", len(got), got, support)
	}
}

func TestLayerCopiesASurvivorsOutput(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	log := must(os.Create(s.outside + "/log"))
	defer log.Close()
	input, release, err := os.Pipe()
	check(t, err)
	defer input.Close()
	cmd := s.command(layered, "/bin/sh", "-c", `(read line <&3; echo late) &`)
	cmd.Stdout, cmd.ExtraFiles = log, []*os.File{input}
	check(t, errors.Join(cmd.Run(), release.Close()))
	eventually(t, "the output has arrived", func() bool { return contents(log.Name()) == "late\n" })
}

func TestLayerFailsARunWhoseOutputWasLost(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	cmd := s.script(`ulimit -f 1; exec "$@" >"$O/log"`)
	cmd.Args = slices.Concat(cmd.Args, []string{"sh"}, s.argv(layered, "head", "-c", "5000", "/dev/zero"))
	if code, said := failure(cmd); code != 125 || !strings.Contains(said, "output is missing") {
		t.Errorf("got %d: %s", code, said)
	}
}

func TestLayerKeepsTheGuardForAFileThatAPipeCannotStandFor(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	lock := must(os.Create(s.outside + "/lock"))
	defer lock.Close()
	cmd := s.script(`test -f /proc/self/fd/3`)
	cmd.ExtraFiles = []*os.File{lock}
	if got := runInside(t, s.restricted(withLayer), cmd); got.failed || !got.support.Guard || !strings.Contains(got.support.GuardCause, "lock") {
		t.Errorf("got %+v", got)
	}
}

func TestLayerThroughStartReportsFailuresAsStartDoes(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	put(t, s.root+"/plain", "")
	for name, wantCode := range map[string]int{"no-such-program": 127, "./missing": 127, "./plain": 126} {
		cmd := exec.Command(name, "an argument")
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = s.root, &stderr
		err := Start(s.restricted(withLayer), cmd, Options{})
		if core.ExitCode(err) != wantCode || !strings.Contains(err.Error(), name) || stderr.Len() > 0 {
			t.Errorf("%s: got %v, and the output %q", name, err, &stderr)
		}
		if !slices.Equal(cmd.Args, []string{name, "an argument"}) || cmd.ExtraFiles != nil {
			t.Errorf("the command was left as %q, with %v", cmd.Args, cmd.ExtraFiles)
		}
	}

	check(t, os.Mkdir(s.root+"/out", 0o755))
	p := s.restricted(withLayer, core.Grant{Path: s.root + "/out"})
	check(t, errors.Join(os.Remove(s.root+"/out"), os.Symlink(s.outside, s.root+"/out")))
	if err := Start(p, s.script("true >ran"), Options{}); !errors.Is(err, core.ErrGrantUnresolvable) || exists(s.root+"/ran") {
		t.Errorf("a grant that became a link: %v", err)
	}
	for _, helper := range []string{s.root + "/missing", "/bin/true"} {
		err := Start(s.restricted(withLayer), s.script("true >ran"), Options{Helper: helper})
		if !errors.Is(err, core.ErrContainmentUnavailable) || !strings.Contains(err.Error(), "helper") || exists(s.root+"/ran") {
			t.Errorf("the helper %s: %v", helper, err)
		}
	}
}

func TestLayerTreeEndsADaemon(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	cmd := s.script(`setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $!`)
	var out strings.Builder
	cmd.Stdout = &out
	tree := must(StartTree(s.restricted(withLayer), cmd, Options{}))
	defer tree.Close()
	check(t, cmd.Wait())
	var pid int
	must(fmt.Sscan(out.String(), &pid))
	if gone(pid) {
		t.Fatal("the daemon did not outlive the command")
	}
	if ended, err := tree.End(0); err != nil || len(ended) != 1 || !gone(pid) {
		t.Errorf("ended %v: %v", ended, err)
	}
}

const ordinaryID = 54321

// copyOfSelf returns a copy of the test binary in a directory of an ordinary user's.
func copyOfSelf(t *testing.T) (program, home string) {
	t.Helper()
	needRoot(t)
	home = dirIn(t, "/var/tmp")
	// A child does the writing, so that no parallel fork holds the file open.
	check(t, exec.Command("cp", self(), home+"/linux.test").Run())
	check(t, os.Chown(home, ordinaryID, ordinaryID))
	return home + "/linux.test", home
}

// inLayeredModes selects those modes of the tests that have several.
const inLayeredModes = "^Test(NoSignalIsLost|NoLaunchEscapes|EachSignal|Stops|Killing|JobControl|Limits|Pdeathsig|ExitStatus|Pipes|AStop)/^layered"

// An ordinary user's layer is built in a user namespace.
func TestRootRerunsTheLayersTestsAsAnOrdinaryUser(t *testing.T) {
	program, home := copyOfSelf(t)
	cmd := exec.Command(program, "-test.run=^Test(Layer|Isolat)|"+inLayeredModes, fmt.Sprint("-test.short=", testing.Short()))
	cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home, "TMPDIR=/tmp")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
