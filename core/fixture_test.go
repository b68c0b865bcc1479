package core

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// These tests are in-package and never import core by path, so that they still
// run when the package is copied into another module.

// tempDir returns a resolved directory. It avoids t.TempDir, which fails the
// test under Wine because it cannot clean up there.
func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "core")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	resolved, err := filepath.EvalSymlinks(dir)
	must(t, err)
	return resolved
}

func mkdir(t *testing.T, elem ...string) string {
	t.Helper()
	path := filepath.Join(elem...)
	must(t, os.MkdirAll(path, 0o700))
	return path
}

func touch(t *testing.T, elem ...string) string {
	t.Helper()
	path := filepath.Join(elem...)
	must(t, os.WriteFile(path, nil, 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%q: got %v; want %v", what, got, want)
	}
}

// wantPath checks that declared resolves to want, which is relative to root.
func wantPath(t *testing.T, root, declared, want string) {
	t.Helper()
	got, err := SecureProjectPath(root, declared)
	if want = filepath.Join(root, want); got != want || err != nil {
		t.Errorf("%q: got %q, %v; want %q", declared, got, err, want)
	}
}

func wantRefused(t *testing.T, root string, want error, declared ...string) {
	t.Helper()
	for _, path := range declared {
		if got, err := SecureProjectPath(root, path); got != "" || !errors.Is(err, want) {
			t.Errorf("%.80q: got %q, %v; want %v", path, got, err, want)
		}
	}
}
