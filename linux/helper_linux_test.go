package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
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
		{[]string{serveFlag, "x"}, 125, "malformed"},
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

func FuzzDecodeInvocation(f *testing.F) {
	f.Add("--root\x00/a\x00--write\x00--\x00--accept-gap=metadata\x00--\x00sh\x00--root")
	f.Add("--root=/a=b\x00--home\x00\x00--tmpdir=\x00--program\x00/bin/sh\x00--\x00--")
	f.Add("--root\x00--\x00x")
	f.Fuzz(func(t *testing.T, joined string) {
		args := strings.Split(joined, "\x00")
		inv, err := decodeInvocation(args)
		if err != nil {
			return
		}
		if split := len(args) - len(inv.command); len(inv.command) == 0 || args[split-1] != "--" || !slices.Equal(args[split:], inv.command) {
			t.Fatalf("%q gave the command %q", args, inv.command)
		}
		if again, err := decodeInvocation(inv.encode()); err != nil || !reflect.DeepEqual(again, inv) {
			t.Fatalf("%+v came back as %+v, %v", inv, again, err)
		}
	})
}
