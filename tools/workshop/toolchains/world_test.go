//go:build toolchains && linux

package toolchains

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	ordinaryUser = 1000
	rootUser     = 0

	// These are the paths as a job sees them, the same in every world.
	home     = "/home/me"
	checkout = home + "/src/app"

	searchPath = "/mnt/bin:/usr/bin:/bin:/usr/sbin:/usr/lib/postgresql/15/bin"

	// patience only ends a job that hangs.
	patience = 10 * time.Minute
)

//go:embed testdata/enter.sh
var enterScript string

// A world is one user's machine: a home, /tmp and /var/tmp that start empty,
// and keep what each command leaves in them.
type world struct {
	*testing.T
	dir  string
	uid  int
	vars []string
}

func newWorld(t *testing.T, uid int) *world {
	w := &world{T: t, dir: t.TempDir(), uid: uid}
	for _, name := range []string{"tmp", "vartmp"} {
		w.check(os.Mkdir(filepath.Join(w.dir, name), 0o700))
		w.check(os.Chmod(filepath.Join(w.dir, name), 0o777|os.ModeSticky))
	}
	w.check(os.MkdirAll(w.onHost(home), 0o755))
	w.check(os.Chown(w.onHost(home), uid, uid))

	users := "root:x:0:0::" + home + ":/bin/bash\nme:x:1000:1000::" + home + ":/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n"
	w.check(os.WriteFile(filepath.Join(w.dir, "passwd"), []byte(users), 0o644))
	w.check(os.WriteFile(filepath.Join(w.dir, "group"), []byte("root:x:0:\nme:x:1000:\nnogroup:x:65534:\n"), 0o644))

	w.vars = append([]string{
		"HOME=" + home, "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm",
		"PATH=" + searchPath,
		"XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(uid),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GIT_CONFIG_NOSYSTEM=1", "DOTNET_ROOT=/mnt/conda/lib/dotnet",
	}, registryVariables()...)
	return w
}

// onHost returns where the test finds a path in the world's home or /tmp.
func (w *world) onHost(path string) string { return filepath.Join(w.dir, path) }

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// A result is what a command did.
type result struct {
	status         int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("exit status %d\n-- stdout\n%s-- stderr\n%s", r.status, r.stdout, r.stderr)
}

// started tells a script that began with "echo started" from one that contain refused to run.
func (r result) started() bool { return strings.HasPrefix(r.stdout, "started\n") }

// lastLine is where a job prints its answer.
func (r result) lastLine() string {
	text := strings.TrimSpace(r.stdout)
	return text[strings.LastIndex(text, "\n")+1:]
}

// run runs a command in the world, starting in dir.
func (w *world) run(dir string, command ...string) result {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		"bash", "-c", enterScript, "enter.sh", w.dir, strconv.Itoa(w.uid), "env", "-C", dir)
	cmd.Args = append(append(cmd.Args, w.vars...), command...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr

	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		w.Fatal(err)
	}
	return result{status: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// bash returns the command that runs a script, and stops it at its first failure.
func bash(script string) []string { return []string{"bash", "-euo", "pipefail", "-c", script} }

// must runs a script bare, and returns its output.
func (w *world) must(dir, script string) string {
	w.Helper()
	r := w.run(dir, bash(script)...)
	if r.status != 0 {
		w.Fatalf("bare, this script failed:\n%s\n%v", script, r)
	}
	return r.stdout
}

// newCheckout replaces the checkout with a repository of one commit, and then
// runs the setup script in it, bare.
func (w *world) newCheckout(setup string) {
	w.Helper()
	w.check(os.RemoveAll(w.onHost(filepath.Dir(checkout))))
	w.must(home, "git init -q -b main "+checkout+" && cd "+checkout+`
		echo '# app' >README.md && git add . && git commit -qm first
	`+setup)
}

// list returns the names in one of the world's directories.
func (w *world) list(dir string) []string {
	w.Helper()
	entries, err := os.ReadDir(w.onHost(dir))
	w.check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
