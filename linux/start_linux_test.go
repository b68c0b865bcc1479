package linux

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
)

func TestStartTellsTheCommandsFaultFromTheBoundarys(t *testing.T) {
	s := newSite(t)
	check(t, os.WriteFile(s.root+"/data", nil, 0o644))
	for name, want := range map[string]int{"no-such-command": 127, s.root + "/absent": 127, s.root + "/data": 126, "": 125} {
		if err := Start(s.policy(guarded), exec.Command(name), Options{}); core.ExitCode(err) != want {
			t.Errorf("%q: got %v, want exit code %d", name, err, want)
		}
	}
	cmd := exec.Command("/bin/sh", "-c", "true")
	if err := Start(core.Policy{}, cmd, Options{}); !errors.Is(err, core.ErrZeroPolicy) || cmd.Process != nil {
		t.Errorf("zero policy: got %v", err)
	}
	cmd.Dir, cmd.SysProcAttr = s.root+"/absent", &syscall.SysProcAttr{}
	if err := Start(s.policy(guarded), cmd, Options{}); core.ExitCode(err) != 125 || !strings.Contains(err.Error(), cmd.Dir) {
		t.Errorf("missing directory: got %v", err)
	}
}

func TestStartRefusesAGrantThatChangedSinceThePolicy(t *testing.T) {
	for name, swap := range map[string]func(s site, grant string) error{
		"symlink":   func(s site, grant string) error { return os.Symlink(s.outside, grant) },
		"directory": func(_ site, grant string) error { return os.Mkdir(grant, 0o700) },
		"nothing":   func(site, string) error { return nil },
	} {
		s := newSite(t)
		grant := s.outside + "/grant"
		check(t, os.WriteFile(grant, nil, 0o600))
		p := must(core.NewPolicy(s.root, core.Grant{Path: grant}))
		check(t, errors.Join(os.Remove(grant), swap(s, grant)))
		cmd := exec.Command("/bin/sh", "-c", "true")
		if err := Start(p, cmd, Options{}); !errors.Is(err, core.ErrGrantUnresolvable) || cmd.Process != nil {
			t.Errorf("replaced by %s: got %v", name, err)
		}
	}
}

func TestPdeathsigDoesNotFireWhenStartReturns(t *testing.T) {
	cmd := exec.Command("/bin/sh", "-c", "read line")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdin := must(cmd.StdinPipe())
	s := newSite(t)
	check(t, Start(s.policy(guarded), cmd, Options{}))
	check(t, s.command(bare, "/bin/sh", "-c", "true").Run()) // time for a thread to end
	must(stdin.Write([]byte("\n")))
	check(t, cmd.Wait())
}

func TestGuardFollowsARenamedRoot(t *testing.T) {
	s := newSite(t)
	check(t, os.WriteFile(s.root+"/f", nil, 0o644))
	cmd := exec.Command("/bin/sh", "-c", `read line; chmod 600 f "$1/f"`, "sh", s.root)
	cmd.Dir = s.root
	stdin := must(cmd.StdinPipe())
	check(t, Start(s.policy(guarded), cmd, Options{}))
	moved := s.outside + "/moved"
	check(t, errors.Join(os.Rename(s.root, moved), os.Mkdir(s.root, 0o700), os.WriteFile(s.root+"/f", nil, 0o644), stdin.Close()))
	_ = cmd.Wait()
	if old, usurper := must(os.Stat(moved+"/f")).Mode(), must(os.Stat(s.root+"/f")).Mode(); old != 0o600 || usurper == 0o600 {
		t.Errorf("the file in the root is %v, and the one that took its name is %v", old, usurper)
	}
}

func TestTheCommandStaysContainedWhenItsHostIsGone(t *testing.T) {
	s := newSite(t)
	check(t, os.WriteFile(s.root+"/f", nil, 0o644))
	host := s.command(hosted, "/bin/sh", "-c", `echo up; read line; echo >"$0/new"; echo >new; chmod 600 f; echo done`, s.outside)
	input, release, err := os.Pipe()
	check(t, err)
	defer input.Close()
	host.Stdin = input
	out := converse(t, host)
	out.expect("up")
	check(t, host.Process.Kill())
	_ = host.Wait()
	check(t, release.Close())
	out.expect("done")
	if mode := must(os.Stat(s.root + "/f")).Mode(); exists(s.outside+"/new") || !exists(s.root+"/new") || mode == 0o600 {
		t.Errorf("wrote outside: %v; inside: %v; mode %v", exists(s.outside+"/new"), exists(s.root+"/new"), mode)
	}
}
