//go:build unix

package darwin

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/contain/contain/core"
)

func wantRefusal(t *testing.T, s *seatbelt, cause string) {
	t.Helper()
	p := policy(t, tempDir(t))
	name, args, err := s.wrap(p, "", "true", nil)
	if name != "" || args != nil || !errors.Is(err, core.ErrContainmentUnavailable) || core.ExitCode(err) != 125 {
		t.Fatalf("Wrap = %q, %q, %v; want a refusal", name, args, err)
	}
	if !strings.Contains(err.Error(), cause) || strings.ContainsAny(err.Error(), "\n\x1b") {
		t.Errorf("error %q is not one plain line that says %q", err, cause)
	}
	if _, err := s.probe(p); !errors.Is(err, core.ErrContainmentUnavailable) {
		t.Errorf("Probe = %v; want a refusal", err)
	}
}

func TestCanaryRefusesABrokenSeatbelt(t *testing.T) {
	for name, tc := range map[string]struct{ body, cause string }{
		"enforces nothing":   {enforcesNothing, "outside its root"},
		"refuses everything": {`exec "$5" -c "$7" sh "$9/missing" "${10}/missing"`, "failed inside its root"},
		"runs nothing":       {"exit 0", "failed inside its root"},
		"nested":             {"echo sandbox-exec: sandbox_apply: Operation not permitted >&2; exit 71", "does not nest"},
		"rejects the source": {`printf 'unbound variable\n\033[2J' >&2; exit 65`, "unbound variable"},
		"killed":             {"kill -9 $$", "killed"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, standIn(t, tc.body), tc.cause) })
	}
	t.Run("missing", func(t *testing.T) {
		wantRefusal(t, &seatbelt{goos: "darwin", program: filepath.Join(tempDir(t), "sandbox-exec")}, "no such file")
	})
}

func TestCanaryCatchesEachLeakAlone(t *testing.T) {
	for _, leak := range trials {
		t.Run(leak.name, func(t *testing.T) {
			body := "root=$9 f=${10}/" + leak.name + "\n" + leak.command + "\n" + enforces
			wantRefusal(t, standIn(t, body), leak.name+" test changed a file outside")
		})
	}
}

// The owner of a Mac chooses which of these /bin/sh is.
func TestCanaryPassesInEachShell(t *testing.T) {
	for _, shell := range []string{"bash", "dash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			asSh := filepath.Join(tempDir(t), "sh")
			must(t, os.Symlink(path, asSh))
			must(t, standIn(t, "shell='"+asSh+"'\n"+enforces).prove())
		})
	}
}

func TestCanaryWorksWithTempInTheRootAndCleansUp(t *testing.T) {
	good, bad, root := standIn(t, enforces), standIn(t, enforcesNothing), tempDir(t)
	p := policy(t, root)
	t.Chdir(root)
	must(t, os.Mkdir(`a "b' $c`, 0o700))
	t.Setenv("TMPDIR", `a "b' $c`)
	_, _, err := good.wrap(p, "", "true", nil)
	must(t, err)
	if bad.prove() == nil {
		t.Error("a stand-in that enforces nothing passed")
	}
	must(t, os.Remove(os.TempDir()))
}

func TestCanaryRemembersOnlySuccess(t *testing.T) {
	dir := tempDir(t)
	runs := filepath.Join(dir, "runs")
	s := standIn(t, "printf x >>'"+runs+"'\n"+enforces)
	t.Setenv("TMPDIR", filepath.Join(dir, "later"))
	wantRefusal(t, s, "TMPDIR")

	must(t, os.Mkdir(os.TempDir(), 0o700))
	var wg sync.WaitGroup
	for range 8 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			if err := s.prove(); err != nil {
				t.Error(err)
			}
		}()
	}
	wg.Wait()
	if got, _ := os.ReadFile(runs); string(got) != "x" {
		t.Errorf("the canary ran %d times; want once", len(got))
	}
}
