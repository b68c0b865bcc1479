package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func TestBadInputNamesItsCauseAndRunsNothing(t *testing.T) {
	s := newSite(t)
	file := s.outside + "/file"
	check(t, os.WriteFile(file, []byte("true\n"), 0o644))
	check(t, os.WriteFile(s.outside+"/script", []byte("true\n"), 0o755))
	check(t, os.WriteFile(s.outside+"/orphan", []byte("#!/no/such/shell\n"), 0o755))
	command := []string{"--", "/bin/sh", "-c", "true >" + s.root + "/ran"}
	flags := func(args ...string) []string { return slices.Concat(args, command) }
	for _, c := range []struct {
		args  []string
		code  int
		cause string
	}{
		{nil, 125, "--root is missing"},
		{flags(), 125, "--root is missing"},
		{[]string{"--root"}, 125, "--root needs a value"},
		{[]string{"--root", s.root}, 125, "no command"},
		{[]string{"--root", s.root, "--"}, 125, "no command"},
		{[]string{"--root", s.root, "--", ""}, 125, "no command"},
		{append([]string{"--root", s.root}, command[1:]...), 125, "comes before --"},
		{flags("--root", s.root, "--root", s.outside), 125, "given twice"},
		{flags("--root", s.root, "--wirte", file), 125, `unknown flag "--wirte"`},
		{flags("--root", "."), 125, "not an absolute path"},
		{flags("--root", s.root+"/absent"), 125, "no such file"},
		{flags("--root", file), 125, "not a directory"},
		{flags("--root", "/"), 125, "too broad"},
		{flags("--root", s.root, "--write", s.outside), 125, "home directory"},
		{flags("--root", s.root, "--write", s.outside+"/absent"), 125, s.outside + "/absent"},
		{flags("--root", s.root, "--accept-gap", "all"), 125, "unknown gap"},
		{flags(append([]string{"--root=" + s.root}, slices.Repeat([]string{"--write=" + file}, core.MaxGrants+1)...)...), 125, "limit is 512"},
		{[]string{reportFlag, "x"}, 125, "malformed"},
		{[]string{"--root", s.root, "--", "absent"}, 127, "not found"},
		{[]string{"--root", s.root, "--", "./absent"}, 127, "no such file"},
		{[]string{"--root", s.root, "--", "orphan"}, 127, "interpreter"},
		{[]string{"--root", s.root, "--", "file"}, 126, "permission denied"},
		{[]string{"--root", s.root, "--", "script"}, 126, "#!"},
		{[]string{"--root", s.root, "--accept-gap=metadata", "--accept-gap=truncate", "--", file}, 126, "permission denied"},
	} {
		cmd := exec.Command(self(), append([]string{Sentinel}, c.args...)...)
		cmd.Dir, cmd.Env = s.root, []string{"HOME=" + s.outside, "PATH=" + s.outside}
		if code, stderr := failure(cmd); code != c.code || !strings.Contains(stderr, c.cause) || exists(s.root+"/ran") {
			t.Errorf("%.200q: got %d, %q; want %d, %q", c.args, code, stderr, c.code, c.cause)
		}
	}
	check(t, exec.Command(self(), flags(Sentinel, "--root", s.root)...).Run())
	if !exists(s.root + "/ran") {
		t.Error("the command does not run with good input either")
	}
}

func TestEveryGrantUpToTheLimitWorks(t *testing.T) {
	s := newSite(t)
	grants := make([]core.Grant, core.MaxGrants)
	for i := range grants {
		grants[i].Path = fmt.Sprint(s.outside, "/", i)
		check(t, os.Mkdir(grants[i].Path, 0o700))
	}
	last := grants[len(grants)-1].Path + "/f"
	name, args, err := Backend{}.Wrap(must(core.NewPolicy(s.root, grants...)), "/bin/sh", []string{"-c", `true >"$0"; chmod 400 "$0"`, last})
	check(t, err)
	check(t, exec.Command(name, args...).Run())
	if mode := must(os.Stat(last)).Mode(); mode != 0o400 {
		t.Errorf("got mode %v", mode)
	}
}

func TestWrapRefusesWithoutAHelper(t *testing.T) {
	p := newSite(t).policy(guarded)
	hooked.Store(false)
	defer hooked.Store(true)
	for _, b := range []Backend{{}, {Helper: p.Root() + "/absent"}} {
		name, _, err := b.Wrap(p, "/bin/sh", nil)
		if !errors.Is(err, core.ErrContainmentUnavailable) || core.ExitCode(err) != 125 || name != "" {
			t.Errorf("%+v: got %q, %v", b, name, err)
		}
	}
	if _, err := Supervise(p, exec.Command("/bin/sh"), Options{}); !errors.Is(err, core.ErrContainmentUnavailable) {
		t.Errorf("Supervise: got %v", err)
	}
	if _, _, err := (Backend{Helper: self()}).Wrap(core.Policy{}, "/bin/sh", nil); !errors.Is(err, core.ErrZeroPolicy) {
		t.Errorf("zero policy: got %v", err)
	}
}

// A command may replace a grant between two runs of one policy.
func TestAGrantThatWasReplacedIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		create  func(path string) error
		replace func(s site, path string) error
	}{
		"a directory by a link": {
			create:  func(path string) error { return os.Mkdir(path, 0o700) },
			replace: func(s site, path string) error { return os.Symlink(s.outside, path) },
		},
		"a file by a directory": {
			create:  func(path string) error { return os.WriteFile(path, nil, 0o600) },
			replace: func(_ site, path string) error { return os.Mkdir(path, 0o700) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			out := s.root + "/out"
			check(t, c.create(out))
			p := must(core.NewPolicy(s.root, core.Grant{Path: out}))
			wrap := func() *exec.Cmd {
				helper, args, err := Backend{}.Wrap(p, "/bin/sh", []string{"-c", `true >"$0/f"`, out})
				check(t, err)
				return exec.Command(helper, args...)
			}
			before := wrap()
			check(t, os.Remove(out))
			check(t, c.replace(s, out))
			for _, cmd := range []*exec.Cmd{before, wrap()} {
				if code, stderr := failure(cmd); code != 125 || !strings.Contains(stderr, "since it was checked") || exists(out+"/f") {
					t.Errorf("got %d, %q, and the file exists: %v", code, stderr, exists(out+"/f"))
				}
			}
			// Paths that a person types are resolved by the helper.
			check(t, exec.Command(self(), Sentinel, "--root", s.root, "--write", out, "--", "/bin/sh", "-c", `true >"$0/f"`, out).Run())
		})
	}
}

func TestARootThatBecameALinkIsRefused(t *testing.T) {
	s := newSite(t)
	cmd := s.command(guarded, "/bin/sh", "-c", "true >f")
	check(t, os.Remove(s.root))
	check(t, os.Symlink(s.outside, s.root))
	if code, stderr := failure(cmd); code != 125 || exists(s.outside+"/f") {
		t.Errorf("got %d, %q", code, stderr)
	}
}
