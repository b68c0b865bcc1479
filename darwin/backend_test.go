//go:build unix

package darwin

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func TestRefusesOffMacOS(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("this is macOS")
	}
	wantRefusal(t, system, "needs macOS")
	var w Watcher
	_, _, wrapErr := w.Wrap(policy(t, tempDir(t)), "true", nil)
	for _, err := range []error{wrapErr, w.Refusals(t.Context(), nil)} {
		if !errors.Is(err, core.ErrContainmentUnavailable) {
			t.Errorf("Watcher: %v; want a refusal", err)
		}
	}
	if Available() {
		t.Error("Available() = true")
	}
}

func TestWrapRefusesBadInput(t *testing.T) {
	s, p := standIn(t, enforces), policy(t, tempDir(t))
	for _, tc := range []struct {
		p    core.Policy
		name string
		want error
		code int
	}{
		{core.Policy{}, "true", core.ErrZeroPolicy, 125},
		{p, "", core.ErrNoCommand, 125},
		{p, "no-such-command", exec.ErrNotFound, 127},
	} {
		name, _, err := s.wrap(tc.p, "", tc.name, nil)
		if name != "" || !errors.Is(err, tc.want) || core.ExitCode(err) != tc.code {
			t.Errorf("Wrap(%q) = %q, %v; want %v and status %d", tc.name, name, err, tc.want, tc.code)
		}
	}
}

// On macOS this goes through the real sandbox-exec.
func TestWrappedCommandRunsAsGiven(t *testing.T) {
	s, root := standIn(t, enforces), tempDir(t)
	if runtime.GOOS == "darwin" {
		s = system
	}
	t.Setenv("PATH", root+":"+os.Getenv("PATH"))
	for _, name := range []string{"-n", "--", "a=b"} {
		must(t, os.Symlink(program(t, `printf '[%s]' "$@"`), filepath.Join(root, name)))
	}
	must(t, os.WriteFile(filepath.Join(root, "text"), nil, 0o600))
	for _, tc := range []struct {
		argv   []string
		stdout string
		code   int
	}{
		{[]string{"-n", "-p", "", "a\nb", "--"}, "[-p][][a\nb][--]", 0},
		{[]string{"--", "x"}, "[x]", 0},
		{[]string{"a=b", "c=d"}, "[c=d]", 0},
		{[]string{"sh", "-c", `printf %s "$0"; exit 3`}, "sh", 3},
		{[]string{"sh", "-c", "kill $$"}, "", -1},
		{[]string{"./text"}, "", 126},
		{[]string{"./missing"}, "", 127},
	} {
		name, args, err := s.wrap(policy(t, root), "", tc.argv[0], tc.argv[1:])
		must(t, err)
		cmd := exec.Command(name, args...)
		cmd.Dir = root
		stdout, err := cmd.Output()
		if string(stdout) != tc.stdout || cmd.ProcessState.ExitCode() != tc.code {
			t.Errorf("%q: %q, %v; want %q and status %d", tc.argv, stdout, err, tc.stdout, tc.code)
		}
	}
}

func TestRejectedProfileIsAnErrorFromWrap(t *testing.T) {
	s := standIn(t, "echo too long >&2; exit 65")
	s.proven = true
	root, outside := tempDir(t), tempDir(t)
	var paths []string
	for i := range core.MaxGrants {
		paths = append(paths, filepath.Join(outside, fmt.Sprint(i)))
		must(t, os.Mkdir(paths[i], 0o700))
	}
	_, _, err := s.wrap(policy(t, root, paths...), "", "true", nil)
	if !errors.Is(err, core.ErrContainmentUnavailable) || !strings.Contains(err.Error(), "too long") {
		t.Errorf("Wrap = %v; want a refusal with the cause", err)
	}
}

func TestProbeListsDevicesAndNoGaps(t *testing.T) {
	support, err := standIn(t, enforces).probe(policy(t, tempDir(t)))
	must(t, err)
	if support.Mechanism != "seatbelt" || len(support.Gaps) != 0 || len(support.Grants) != len(ownGrants()) {
		t.Errorf("Probe = %+v", support)
	}
}
