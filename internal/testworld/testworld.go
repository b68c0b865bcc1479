// Package testworld gives a test a checkout, a home and an outside directory of its own.
package testworld

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/contain/contain/internal/environ"
)

// A World is three empty directories, side by side. Their paths are resolved.
type World struct {
	*testing.T
	Root, Home, Out string
}

// New makes a World, and points this process's HOME at it.
func New(t *testing.T) World {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	w := World{T: t, Root: dir + "/root", Home: dir + "/home", Out: dir + "/out"}
	w.Must(err)
	for _, dir := range []string{w.Root, w.Home, w.Out} {
		w.Must(os.Mkdir(dir, 0o755))
	}
	t.Setenv("HOME", w.Home)
	return w
}

// Must ends the test on an error.
func (w World) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Spell replaces ~, $R and $O with the home, the root and the outside directory.
func (w World) Spell(s string) string {
	return strings.NewReplacer("~", w.Home, "$O", w.Out, "$R", w.Root).Replace(s)
}

// Abridge undoes Spell. It gives macOS's cache directory the name of Linux's.
func (w World) Abridge(s string) string {
	return strings.NewReplacer(w.Home+"/Library/Caches", "~/.cache", w.Home, "~", w.Out, "$O", w.Root, "$R").Replace(s)
}

// Write makes a file and its parents, and returns its path. It spells the path and the text.
func (w World) Write(path, text string) string {
	w.Helper()
	path = w.Spell(path)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.Must(os.WriteFile(path, []byte(w.Spell(text)), 0o644))
	return path
}

// Env returns the environment of a command in the root, with HOME and the spelt vars alone.
func (w World) Env(vars ...string) environ.Env {
	e := environ.Env{Vars: []string{"HOME=" + w.Home}, Dir: w.Root, Home: w.Home}
	for _, v := range vars {
		e.Vars = append(e.Vars, w.Spell(v))
	}
	return e
}
