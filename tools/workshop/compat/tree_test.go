//go:build compat && linux

package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/contain/contain/tools/workshop/internal/released"
)

const repo = "github.com/contain/contain"

func today(t *testing.T) string {
	t.Helper()
	top, err := released.Checkout()
	must(t, err)
	return top
}

// release returns a new copy of the release's source.
func release(t *testing.T) string {
	t.Helper()
	top := t.TempDir()
	must(t, released.Extract(top))
	return top
}

// newImporter makes another project's module, whose imports of contain get today's code.
func newImporter(t *testing.T) string {
	t.Helper()
	dir, top := t.TempDir(), today(t)
	write(t, dir+"/go.mod", "module example.com/importer\n\ngo 1.25.0\n")
	write(t, dir+"/go.work.sum", read(t, top+"/go.work.sum"))
	relative := regexp.MustCompile(`(?m)\./\S+$`)
	work := relative.ReplaceAllStringFunc(read(t, top+"/go.work"), func(path string) string { return strconv.Quote(filepath.Join(top, path)) })
	write(t, dir+"/go.work", work+"\nuse .\n")
	return dir
}

// goTest runs go test in dir, and wants each of the named tests to have passed,
// since a build tag or a skip could otherwise leave nothing to fail.
func goTest(t *testing.T, dir string, wantPassed []string, args ...string) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"test", "-count=1", "-vet=off", "-v"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, failures(string(output)))
	}
	for _, name := range wantPassed {
		if !strings.Contains(string(output), "--- PASS: "+name+" ") {
			t.Errorf("%s did not pass in %s", name, dir)
		}
	}
}

// failures keeps the lines around each failure in the output of go test -v.
func failures(output string) string {
	const before = 12
	lines := strings.Split(output, "\n")
	var kept []string
	next := 0
	for i, line := range lines {
		if strings.Contains(line, "FAIL") {
			kept = append(kept, lines[max(next, i-before):i+1]...)
			next = i + 1
		}
	}
	return strings.Join(append(kept, lines[max(next, len(lines)-before):]...), "\n")
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
