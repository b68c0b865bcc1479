package darwin

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

// These tests need the real Seatbelt. They fail, not skip, where it is unusable.

type wrapper func(core.Policy, string, []string) (string, []string, error)

func shell(t *testing.T, wrap wrapper, p core.Policy, source string, args ...string) *exec.Cmd {
	t.Helper()
	name, args, err := wrap(p, "sh", append([]string{"-c", source, "sh"}, args...))
	must(t, err)
	return exec.Command(name, args...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestEachSpellingOfTheRootIsWritable(t *testing.T) {
	root := filepath.Join(tempDir(t), "Café \"(\n=")
	must(t, os.Mkdir(root, 0o700))
	for name, spelling := range map[string]string{
		"plain":       root,
		"case":        strings.ToUpper(root),
		"decomposed":  strings.ReplaceAll(root, "é", "e\u0301"),
		"data volume": dataVolume + root,
	} {
		t.Run(name, func(t *testing.T) {
			if !exists(spelling) {
				t.Skip("this file system has no such spelling")
			}
			file := filepath.Join(root, name)
			output, err := shell(t, Backend{}.Wrap, policy(t, spelling), `touch "$1"`, file).CombinedOutput()
			if !exists(file) {
				t.Errorf("not written: %v: %s", err, output)
			}
		})
	}
}

func TestDataVolumeIsTooBroad(t *testing.T) {
	p, err := core.NewPolicy(dataVolume)
	if err == nil {
		_, _, err = Backend{}.Wrap(p, "true", nil)
	}
	if !errors.Is(err, core.ErrRootTooBroad) {
		t.Errorf("got %v; want %v", err, core.ErrRootTooBroad)
	}
}

func TestOutputIsWritableOnlyThroughItsDescriptor(t *testing.T) {
	log, err := os.Create(filepath.Join(tempDir(t), "log"))
	must(t, err)
	defer log.Close()
	cmd := shell(t, Backend{}.Wrap, policy(t, tempDir(t)), `echo by name >>"$1"; echo by descriptor >>/dev/stdout`, log.Name())
	cmd.Stdout = log
	must(t, cmd.Run())
	if got, _ := os.ReadFile(log.Name()); string(got) != "by descriptor\n" {
		t.Errorf("the log holds %q", got)
	}
}

func TestPsRuns(t *testing.T) {
	if output, err := shell(t, Backend{}.Wrap, policy(t, tempDir(t)), `/bin/ps -p $$`).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestEveryRestrictionPassesItsCanary(t *testing.T) {
	p := restricted(t, core.ModeRequire)
	support, err := Backend{}.Probe(p)
	if err != nil || !slices.Equal(support.Enforced, seatbeltFeatures) {
		t.Errorf("Probe = %+v, %v", support, err)
	}
}

func TestNestingIsRefused(t *testing.T) {
	const nested = "DARWIN_TEST_NESTED"
	if os.Getenv(nested) != "" {
		wantRefusal(t, system, "does not nest")
		return
	}
	root := tempDir(t)
	cmd := shell(t, Backend{}.Wrap, policy(t, root), `exec "$1" -test.run="^$2\$"`, os.Args[0], t.Name())
	cmd.Env = append(os.Environ(), nested+"=1", "TMPDIR="+root, "GOTMPDIR="+root)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestWatcherSeesASwallowedRefusal(t *testing.T) {
	var w Watcher
	outside := filepath.Join(tempDir(t), "f")
	must(t, shell(t, w.Wrap, policy(t, tempDir(t)), `touch "$1"; true`, outside).Run())
	var found []core.Refusal
	must(t, w.Refusals(t.Context(), func(r core.Refusal) { found = append(found, r) }))
	if exists(outside) || !slices.ContainsFunc(found, func(r core.Refusal) bool { return r.Op == core.OpCreate && r.Path == outside }) {
		t.Errorf("written: %v; refusals: %+v", exists(outside), found)
	}
}

// The shell starts outside the root, so that it cannot fall back on its own directory.
func TestAHereDocumentWorksInTheSystemsBash(t *testing.T) {
	cmd := shell(t, Backend{}.Wrap, policy(t, tempDir(t)), "/bin/bash -c 'cat <<<text'")
	cmd.Dir = tempDir(t)
	if output, err := cmd.CombinedOutput(); string(output) != "text\n" {
		t.Errorf("%v: %s", err, output)
	}
}
