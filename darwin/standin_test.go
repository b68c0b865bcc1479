//go:build unix

package darwin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/contain/contain/core"
)

// Stand-ins for sandbox-exec are shell scripts. They start with $profile set, and
// "$@" set to the command. For the canary $7 is its script, $9 the inside and ${10} the outside.
const (
	enforcesNothing = `exec "$@"`
	// enforces sends the canary's outside to a missing directory, where each change fails.
	enforces = `case ${10} in */in-not/out) exec "${shell:-$5}" -c "$7" sh "$9" "${10}/missing/out";; esac; exec "$@"`
)

func standIn(t *testing.T, body string) *seatbelt {
	t.Helper()
	return &seatbelt{goos: "darwin", program: program(t, `profile=$2; while [ "$1" != -- ]; do shift; done; shift`+"\n"+body)}
}

func program(t *testing.T, body string) string {
	t.Helper()
	path := filepath.Join(tempDir(t), "program")
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

func policy(t *testing.T, root string, paths ...string) core.Policy {
	t.Helper()
	var grants []core.Grant
	for _, path := range paths {
		grants = append(grants, core.Grant{Path: path})
	}
	p, err := core.NewPolicy(root, grants...)
	must(t, err)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
