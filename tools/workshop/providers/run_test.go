//go:build providers && linux

package providers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	all  = []cli{codex, opencode, claude, gemini, copilot}
	more = []cli{qwen, pi, cline}
	// containRun has no flags: the built-in bindings must be enough.
	containRun = []string{"contain", "run", "--"}
	containDev = []string{"contain", "dev", "--namespaces", "require", "--"}
)

func TestHeadlessTurnWritesOnlyInside(t *testing.T) {
	each(t, slices.Concat(all, more), func(u *turn) {
		u.wantCompleted(u.run(containRun...), true) // first, so that the home is fresh
		u.wantCompleted(u.run(), false)
	})
}

func TestHeadlessTurnUnderDevAndNamespaces(t *testing.T) {
	each(t, all, func(u *turn) {
		for _, wrapper := range [][]string{
			containDev,
			{"contain", "dev", "--namespaces", "off", "--"},
			{"contain", "run", "--namespaces", "off", "--"},
		} {
			r := u.run(wrapper...)
			u.wantCompleted(r, true)
			u.wantNoAlarm(r.stderr)
			if strings.Contains(r.notices(), "left temp files") {
				u.Errorf("a routine turn left litter that the catalogue does not know: %s", r.notices())
			}
		}
	})
}

func TestBindingsFollowTheProvidersVariables(t *testing.T) {
	each(t, append(slices.Clone(all), qwen), func(u *turn) {
		for _, name := range u.cli.moved {
			u.env = append(u.env, name+"="+filepath.Join(u.home, "moved", name))
		}
		u.wantCompleted(u.run(containRun...), true)
		if entries, _ := os.ReadDir(filepath.Join(u.home, "moved", u.cli.moved[0])); len(entries) == 0 {
			u.Errorf("%s kept no state in %s", u.cli.name, u.cli.moved[0])
		}
	})
}

func TestCodexIsContainableWithItsDeclaredPath(t *testing.T) {
	needsDeclaredPath(t, codex)
}

func TestOpencodeIsContainableWithItsDeclaredPath(t *testing.T) {
	needsDeclaredPath(t, opencode)
}

// needsDeclaredPath shows that the state directory is both needed and enough.
func needsDeclaredPath(t *testing.T, c cli) {
	t.Parallel()
	u := newTurn(t, c)
	// The control also makes every directory, so only the right to write differs below.
	u.wantCompleted(u.run(), false)

	u.configure(fmt.Sprintf("[providers.%s]\nwrite_paths = []\n", c.name))
	temp := t.TempDir()
	for _, wrapper := range [][]string{
		containRun, // TMPDIR is the run's scratch directory
		{"contain", "run", "--provider", c.name, "--write", temp, "--", "env", "TMPDIR=" + temp},
	} {
		r := u.run(wrapper...)
		u.wantFiles(r, false, false)
		if r.code == 0 || r.code >= 125 {
			t.Fatalf("%q: want a failure of the provider's own, got %v", wrapper, r)
		}
	}

	u.configure(fmt.Sprintf("[providers.%s]\nwrite_paths = [%q]\n", c.name, c.state[0]))
	u.wantCompleted(u.run(containRun...), true)
}

func TestClaudeLosingItsSettingsGetsANotice(t *testing.T) {
	t.Parallel()
	check := func(r result, dir string, saved bool) {
		t.Helper()
		_, err := os.Stat(filepath.Join(dir, ".claude.json"))
		if r.code != 0 || (err == nil) != saved || strings.Contains(r.notices(), "CLAUDE_CONFIG_DIR") == saved {
			t.Fatalf("want saved = %t, and a notice only if it is not; got %v, %v", saved, err, r)
		}
	}
	u := newTurn(t, claude)
	check(u.run(), u.home, true)

	u = newTurn(t, claude)
	check(u.run(containRun...), u.home, false)

	dir := filepath.Join(u.home, ".claude")
	u.env = append(u.env, "CLAUDE_CONFIG_DIR="+dir)
	check(u.run(containRun...), dir, true)
}

func each(t *testing.T, clis []cli, test func(*turn)) {
	t.Parallel()
	for _, c := range clis {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(newTurn(t, c))
		})
	}
}

func TestFurtherProvidersUnderDev(t *testing.T) {
	each(t, more, func(u *turn) {
		r := u.run(containDev...)
		u.wantCompleted(r, true)
		u.wantNoAlarm(r.stderr)
	})
}
