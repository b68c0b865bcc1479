package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The path only has to look like a git host's: git is limited to local files.
const (
	repo     = "github.com/contain/contain"
	unpinned = " v0.0.0-00010101000000-000000000000"
	bareWork = "go 1.24.0\nuse ./base\nuse ./mid\nuse ./tools\nuse ./tools/workshop\n"
)

// newRepository commits tools on top of mid on top of base, and the unreleased
// module in tools. One pin names no commit, and the others are missing.
func newRepository(t *testing.T) *workspace {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	scratch := t.TempDir()
	for name, value := range map[string]string{
		"GOMODCACHE": filepath.Join(scratch, "mod"), "GOBIN": scratch, "GOFLAGS": "-modcacherw", "GOPROXY": "off",
		"GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": filepath.Join(scratch, "gitconfig"),
	} {
		t.Setenv(name, value)
	}
	write(t, scratch, "gitconfig", "[user]\nname = test\nemail = test@example.com\n")

	top := t.TempDir()
	module := func(name string) string { return "module " + repo + "/" + name + "\ngo 1.24.0\n" }
	for name, text := range map[string]string{
		"go.work":      bareWork,
		"base/go.mod":  module("base"),
		"base/base.go": "package base\nconst Word = `old`\n",
		"mid/go.mod":   module("mid") + "require " + repo + "/base" + unpinned + "\nreplace " + repo + "/base => ../base\n",
		"mid/mid.go":   "package mid\nimport `" + repo + "/base`\nconst Word = base.Word\n",
		"tools/go.mod": module("tools"),
		"tools/app.go": "package main\nimport (`os`; `" + repo + "/mid`)\nfunc main() { os.Stdout.WriteString(mid.Word) }\n",
		// Only one system imports this sibling, and only a test imports the next.
		"tools/app_windows.go":     "package main\nimport _ `" + repo + "/base`\n",
		"tools/workshop/a_test.go": "package workshop\nimport _ `" + repo + "/base`\n",
		"tools/workshop/go.mod":    module("tools/workshop") + "replace " + repo + "/base => ../../base\n",
	} {
		write(t, top, name, text)
	}
	w := &workspace{top: top}
	mustRun(t, w, "git", "init", "-b", "main")
	commit(t, w)
	w, err := openWorkspace(top)
	wantError(t, err, "")
	return w
}

func TestRefreshMakesInstallBuildTheLatestCode(t *testing.T) {
	w := newRepository(t)
	installed := func() string {
		mustRun(t, w, "go", "install", repo+"/tools@main")
		return mustRun(t, w, filepath.Join(os.Getenv("GOBIN"), "tools"))
	}
	wantError(t, w.check(), "mid/go.mod is stale")
	wantError(t, w.refresh(io.Discard), "")

	write(t, w.top, "base/base.go", "package base\nconst Word = `new`\n")
	wantError(t, w.refresh(io.Discard), "only a commit can be pinned")
	commit(t, w)
	if got := installed(); got != "old" {
		t.Fatalf("with stale pins, go install built %q", got)
	}
	wantError(t, w.check(), "tools/go.mod is stale")

	wantError(t, w.refresh(io.Discard), "")
	if got := installed(); got != "new" {
		t.Fatalf("after a refresh, go install built %q", got)
	}
	head := mustRun(t, w, "git", "rev-parse", "HEAD")
	wantError(t, w.refresh(io.Discard), "")
	if mustRun(t, w, "git", "rev-parse", "HEAD") != head {
		t.Error("a second refresh made a commit")
	}

	write(t, w.top, "tools/workshop/rig.go", "package workshop\n")
	commit(t, w)
	wantError(t, w.check(), "")

	// As in a fresh clone: no module is cached, and none can be fetched.
	build := exec.Command("go", "list", "-m", "all")
	build.Dir, build.Env = w.top, append(os.Environ(), "GOWORK=", "GOMODCACHE="+t.TempDir())
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("the workspace does not load on its own: %v\n%s", err, out)
	}

	write(t, w.top, "tools/go.sum", "")
	wantError(t, w.check(), "go mod tidy")
	write(t, w.top, "go.work", bareWork)
	wantError(t, w.check(), "go.work needs -replace="+repo+"/mid@")
}

func TestTagVersionsEachReleasedModule(t *testing.T) {
	w := newRepository(t)
	wantError(t, w.tag("v0.1.0", io.Discard), "is stale")
	wantError(t, w.refresh(io.Discard), "")
	for _, bad := range []string{"", "0.1.0", "v0.1", "v0.1.0+build", "v2.0.0"} {
		wantError(t, w.tag(bad, io.Discard), "such as v0.1.0")
	}
	mustRun(t, w, "git", "tag", "mid/v0.1.0")
	wantError(t, w.tag("v0.1.0", io.Discard), "mid/v0.1.0")
	mustRun(t, w, "git", "tag", "--delete", "mid/v0.1.0")

	wantError(t, w.tag("v0.2.0", io.Discard), "")
	if got := mustRun(t, w, "git", "tag"); got != "base/v0.2.0\nmid/v0.2.0\ntools/v0.2.0\nv0.2.0" {
		t.Errorf("the tags are %q", got)
	}
	mustRun(t, w, "go", "install", repo+"/tools@v0.2.0")
	wantError(t, w.check(), "")

	// The next release pins commits that come after a tag.
	write(t, w.top, "base/base.go", "package base\nconst Word = `new`\n")
	commit(t, w)
	wantError(t, w.refresh(io.Discard), "")
	wantError(t, w.tag("v0.3.0", io.Discard), "")
	mustRun(t, w, "go", "install", repo+"/tools@v0.3.0")
	if got := mustRun(t, w, filepath.Join(os.Getenv("GOBIN"), "tools")); got != "new" {
		t.Errorf("the second release built %q", got)
	}
}

func TestCycleIsRefused(t *testing.T) {
	w := newRepository(t)
	mustRun(t, w, "go", "mod", "edit", "-require="+repo+"/mid@v0.0.0", "base/go.mod")
	commit(t, w)
	wantError(t, w.refresh(io.Discard), "cycle")
}

func TestShallowCloneIsRefused(t *testing.T) {
	w, clone := newRepository(t), t.TempDir()
	mustRun(t, w, "git", "clone", "--no-local", "--depth=1", ".", clone)
	_, err := openWorkspace(clone)
	wantError(t, err, "--unshallow")
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	wantError(t, os.MkdirAll(filepath.Dir(path), 0o700), "")
	wantError(t, os.WriteFile(path, []byte(text), 0o600), "")
}

func commit(t *testing.T, w *workspace) {
	t.Helper()
	mustRun(t, w, "git", "add", "--all")
	mustRun(t, w, "git", "commit", "-m", "Change")
}

func mustRun(t *testing.T, w *workspace, argv ...string) string {
	t.Helper()
	out, err := w.run(".", argv...)
	wantError(t, err, "")
	return out
}

// wantError wants an error that mentions part, or none if part is empty.
func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want %q", err, part)
	}
}
