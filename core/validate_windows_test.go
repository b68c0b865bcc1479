package core

import (
	"path/filepath"
	"testing"
)

func TestWindowsPathShapes(t *testing.T) {
	root := mkdir(t, tempDir(t), "root")
	touch(t, mkdir(t, root, "dir"), "file")
	for declared, want := range map[string]string{
		`dir\file`: `dir\file`, `dir/new\file`: `dir\new\file`, `.\dir\\file`: `dir\file`,
		`dir\file\..\new`: `dir\new`, `..\root\dir`: "dir", `console\nullable`: `console\nullable`,
	} {
		wantPath(t, root, declared, want)
	}
	wantRefused(t, root, ErrPathEscapes, `..\x`, `dir\..\..\x`, `dir/..\../x`, `..\root2\x`)
	// Devices and streams, in any directory.
	wantRefused(t, root, ErrPathInvalid,
		"NUL", "con", `dir\nul`, `dir/COM1`, `LPT1\x`, "CONOUT$", `dir\file:stream`, `dir\file::$DATA`, `dir\..\C:x`, `.\C:\x`)
}

func TestWindowsRootNeedsADriveAndADirectory(t *testing.T) {
	root := tempDir(t)
	volume := filepath.VolumeName(root)
	for _, partial := range []string{volume, volume + "x", root[len(volume):]} {
		wantRefused(t, partial, ErrRootNotAbsolute, "x")
	}
	got, err := SecureProjectPath(filepath.ToSlash(root), "x")
	if want := filepath.Join(root, "x"); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
