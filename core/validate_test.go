package core

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDeclaredPathShapes(t *testing.T) {
	root := mkdir(t, tempDir(t), "root")
	touch(t, mkdir(t, root, "dir"), "file")
	for declared, want := range map[string]string{
		".": ".", "dir/file": "dir/file", "./dir//file": "dir/file", "dir/": "dir", "new/deep/file": "new/deep/file",
		"new/../dir": "dir", "../root/dir": "dir", "..a/b..c": "..a/b..c", "~": "~",
	} {
		wantPath(t, root, declared, want)
	}
	wantRefused(t, root, ErrPathEscapes, "..", "../x", "../root2/x", "dir/../../x", "new/../../x", strings.Repeat("../", 100)+"x")
	wantRefused(t, root, ErrPathInvalid, "", "a\x00b", "/", "/etc/passwd", filepath.Join(root, "dir"))
}

// A plan written on one OS may run on another, so these are refused everywhere.
func TestWindowsShapesAreRefusedOnEveryOS(t *testing.T) {
	wantRefused(t, tempDir(t), ErrPathInvalid,
		`\`, `\x`, `C:`, `C:x`, `z:\x`, `C:/x`, `\\host\share\x`, `//host/share/x`, `\\?\C:\x`, `\\.\NUL`, `\??\C:\x`)
}

func TestDeclaredPathLimit(t *testing.T) {
	root, longest := tempDir(t), strings.Repeat("./", maxDeclaredBytes/2-1)+"ab"
	wantPath(t, root, longest, "ab")
	wantRefused(t, root, ErrPathInvalid, longest+"c")
}

func TestValidationNeedsARealRoot(t *testing.T) {
	dir := tempDir(t)
	wantRefused(t, ".", ErrRootNotAbsolute, "x")
	wantRefused(t, filepath.Join(dir, "missing"), ErrRootNotDirectory, "x")
	wantRefused(t, touch(t, dir, "file"), ErrRootNotDirectory, "x")
}

func TestCheckReportsEveryFailureWithItsRole(t *testing.T) {
	root := tempDir(t)
	must(t, Declarations{}.Check(root))
	err := Declarations{Inputs: []string{"ok", "/in"}, Outputs: []string{"../out", "ok"}}.Check(root)
	wantErr(t, "input", err, ErrPathInvalid)
	wantErr(t, "output", err, ErrPathEscapes)
	if lines := strings.Split(err.Error(), "\n"); len(lines) != 2 || !strings.HasPrefix(lines[0], "input: ") || !strings.HasPrefix(lines[1], "output: ") {
		t.Errorf("got %q", lines)
	}
}

// macOS can make an empty symlink, and Linux cannot.
func TestEmptySymlinkTargetIsAnError(t *testing.T) {
	if start, names, err := splitTarget(tempDir(t), ""); err == nil {
		t.Errorf("got %q and %q; want an error", start, names)
	}
}
