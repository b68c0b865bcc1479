//go:build linux || darwin

package ralphint

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/contain/contain/internal/plan"
)

// A world is a checkout, a home and an outside directory, side by side.
type world struct {
	*testing.T
	root, home, out string
}

func newWorld(t *testing.T) world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	w := world{t, dir + "/root", dir + "/home", dir + "/out"}
	w.must(err)
	for _, dir := range []string{w.root, w.home, w.out} {
		w.must(os.Mkdir(dir, 0o755))
	}
	t.Setenv("HOME", w.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	return w
}

// containedWorld skips where nothing can be contained, except in CI.
func containedWorld(t *testing.T) world {
	if !plan.Available() {
		if os.Getenv("CI") == "true" {
			t.Fatal("containment is unavailable")
		}
		t.Skip("this machine cannot contain a command")
	}
	return newWorld(t)
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) write(path, text string) string {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(text), 0o644))
	return path
}

// spell and abridge convert between real paths and ~, $O and $R.
func (w world) spell(s string) string {
	return strings.NewReplacer("~", w.home, "$O", w.out, "$R", w.root).Replace(s)
}

func (w world) abridge(s string) string {
	return strings.NewReplacer(w.home+"/Library/Caches", "~/.cache", w.home, "~", w.out, "$O", w.root, "$R").Replace(s)
}

func (w world) sh(script string, vars ...string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = w.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "O=" + w.out}
	for _, v := range vars {
		cmd.Env = append(cmd.Env, w.spell(v))
	}
	return cmd
}

// summary lists a plan's grants, then its ungranted directories after a +.
func (w world) summary(cmd *exec.Cmd, o Options) string {
	w.Helper()
	plan, err := NewPlan(cmd, o)
	w.must(err)
	var paths []string
	for _, g := range append(plan.Policy.Grants()[1:], plan.Missing...) {
		paths = append(paths, g.Path)
	}
	for _, dir := range plan.Directories {
		paths = append(paths, "+"+dir)
	}
	return w.abridge(strings.Join(paths, " "))
}

func (w world) wantEmpty(dir string) {
	w.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		w.Errorf("%s holds %v (%v), want nothing", dir, entries, err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
