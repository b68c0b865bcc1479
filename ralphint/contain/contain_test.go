//go:build linux || darwin

package contain_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/ralphint/contain"
)

// Ralph's code depends on exactly these shapes.
var (
	_ = struct {
		Root          string
		ExtraWritable []string
	}(contain.Policy{})
	_ func(string, ...string) (contain.Policy, error)  = contain.NewPolicy
	_ func(string, []string) (string, []string, error) = contain.Policy{}.Wrap
	_ func() bool                                      = contain.Available
	_ func([]string) (bool, error)                     = contain.MaybeRunHelper
)

// There is no TestMain here, as there is none in Ralph's tests: the import has to be enough.

// world returns a directory with a root, a link to it, a home and a file.
func world(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.Mkdir(dir+"/root", 0o755), os.Mkdir(dir+"/home", 0o755),
		os.Symlink("root", dir+"/link"), os.WriteFile(dir+"/file", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir+"/home")
	return dir
}

func TestWrapGrantsMissingPathsAndFiles(t *testing.T) {
	if !contain.Available() && os.Getenv("CI") != "true" {
		t.Skip("this machine cannot contain a command")
	}
	dir := world(t)
	extra := []string{dir + "/home/.tool.db", dir + "/file"}
	p, err := contain.NewPolicy(dir+"/link", extra...)
	if err != nil || p.Root != dir+"/root" || !slices.Equal(p.ExtraWritable, extra) {
		t.Fatalf("got %+v, %v", p, err)
	}
	if _, err := os.Stat(extra[0]); err == nil {
		t.Error("NewPolicy created a path")
	}

	script := []string{"-c", `cd "$0"; for f in root/x home/.tool.db/x file outside; do echo x >$f; done`, dir}
	name, args, err := p.Wrap("sh", script)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(extra, p.Root) {
		if !strings.Contains(strings.Join(args, " "), path) {
			t.Errorf("%s is not in %q", path, args)
		}
	}
	if info, err := os.Stat(extra[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("want a private directory, got %v, %v", info, err)
	}
	for _, cmd := range []*exec.Cmd{exec.Command(name, args...), exec.Command("sh", script...)} {
		_ = cmd.Run()
		for _, file := range []string{"root/x", "home/.tool.db/x", "file", "outside"} {
			want := file != "outside" || cmd.Args[0] == "sh"
			if data, _ := os.ReadFile(dir + "/" + file); (len(data) > 0) != want {
				t.Errorf("%s: %s holds %q", cmd.Args[0], file, data)
			}
		}
	}
}

func TestALiteralGetsTheSameChecks(t *testing.T) {
	dir := world(t)
	root := dir + "/root"
	for want, p := range map[error]contain.Policy{
		contain.ErrRootNotAbsolute:      {},
		contain.ErrRootNotDirectory:     {Root: dir + "/file"},
		contain.ErrExtraPathNotAbsolute: {Root: root, ExtraWritable: []string{"x"}},
		contain.ErrExtraPathTooBroad:    {Root: root, ExtraWritable: []string{dir + "/home"}},
	} {
		_, newErr := contain.NewPolicy(p.Root, p.ExtraWritable...)
		name, _, wrapErr := p.Wrap("true", nil)
		if !errors.Is(newErr, want) || !errors.Is(wrapErr, want) || name != "" {
			t.Errorf("%+v: got %v and %v, want %v", p, newErr, wrapErr, want)
		}
	}
	for _, broad := range []string{"/", dir + "/home"} {
		if _, err := contain.NewPolicy(broad); err == nil {
			t.Errorf("%s passed as a root", broad)
		}
	}
}
