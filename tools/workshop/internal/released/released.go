// Package released gets the last release out of this checkout's git history,
// so that today's code can be held against it.
package released

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Commit is the last release.
const Commit = "e0ecdf0"

// Checkout returns the top of the checkout that holds the working directory.
func Checkout() (string, error) {
	top, err := run(exec.Command("git", "rev-parse", "--show-toplevel"))
	return strings.TrimSpace(string(top)), err
}

// Extract writes the release's source into dir, which must exist.
func Extract(dir string) error {
	top, err := Checkout()
	if err != nil {
		return fmt.Errorf("the release %s comes from git history, so this needs a clone: %w", Commit, err)
	}
	archive, err := run(exec.Command("git", "-C", top, "archive", Commit))
	if err != nil {
		return fmt.Errorf("the release %s must be in this clone's history; if the clone is shallow, run git fetch --unshallow: %w", Commit, err)
	}
	unpack := exec.Command("tar", "-x", "-C", dir)
	unpack.Stdin = bytes.NewReader(archive)
	_, err = run(unpack)
	return err
}

// Build builds commands of the source tree at top into bin, as a release does.
func Build(top, bin string, commands ...string) error {
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", bin+string(os.PathSeparator))
	build.Args = append(build.Args, commands...)
	build.Dir = top
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOWORK=")
	_, err := run(build)
	return err
}

func run(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return output, nil
}
