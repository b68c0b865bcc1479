package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// unreleasedDir holds the one module that nobody installs. It has no pins: its
// go.mod replaces each sibling with that sibling's directory.
const unreleasedDir = "tools/workshop"

// A workspace is a git checkout with go.work at its top.
type workspace struct {
	top     string
	repo    string            // the prefix that the module paths share
	dirs    map[string]string // each module's directory, by module path
	modules []string          // their paths, in the order of go.work
	outside map[string]string // the newest version that any of them requires, by module path
}

// modFile holds what go.mod and go.work have to say about siblings.
type modFile struct {
	Module  version
	Use     []struct{ DiskPath string }
	Require []version
	Replace []struct{ Old, New version }
}

type version struct{ Path, Version string }

func (v version) String() string { return v.Path + "@" + v.Version }

func openWorkspace(dir string) (*workspace, error) {
	w := &workspace{top: dir, dirs: map[string]string{}, outside: map[string]string{}}
	out, err := w.run(".", "git", "rev-parse", "--is-shallow-repository", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	shallow, top, _ := strings.Cut(out, "\n")
	if shallow == "true" {
		return nil, errors.New("pins name earlier commits, which a shallow clone lacks; run git fetch --unshallow")
	}
	w.top = top
	work, err := w.read(".", "work")
	if err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		dir := path.Clean(use.DiskPath)
		mod, err := w.read(dir, "mod")
		if err != nil {
			return nil, err
		}
		w.repo = strings.TrimSuffix(mod.Module.Path, "/"+dir)
		w.dirs[mod.Module.Path] = dir
		w.modules = append(w.modules, mod.Module.Path)
		for _, required := range mod.Require {
			w.outside[required.Path] = slices.MaxFunc([]string{w.outside[required.Path], required.Version}, semver.Compare)
		}
	}
	maps.DeleteFunc(w.outside, func(module, _ string) bool { return w.isSibling(module) })
	return w, nil
}

func (w *workspace) isSibling(module string) bool { return w.dirs[module] != "" }

func (w *workspace) isReleased(module string) bool { return w.dirs[module] != unreleasedDir }

// read parses the go.mod or go.work in dir.
func (w *workspace) read(dir, kind string) (modFile, error) {
	var f modFile
	out, err := w.run(dir, "go", kind, "edit", "-json", "go."+kind)
	if err != nil {
		return f, err
	}
	return f, json.Unmarshal([]byte(out), &f)
}

// pins returns the siblings that a released module requires.
func (w *workspace) pins(module string) ([]version, error) {
	if !w.isReleased(module) {
		return nil, nil
	}
	mod, err := w.read(w.dirs[module], "mod")
	return slices.DeleteFunc(mod.Require, func(v version) bool { return !w.isSibling(v.Path) }), err
}

// current returns the version of the last commit that changed a module.
func (w *workspace) current(module string) (version, error) {
	commit, err := w.run(".", "git", "log", "-1", "--format=%H", "--", w.dirs[module], ":!"+unreleasedDir)
	if err != nil {
		return version{}, err
	}
	name, err := w.run(".", "go", "list", "-m", "-f", "{{.Version}}", module+"@"+commit)
	return version{Path: module, Version: name}, err
}

// run runs a command in a directory of the checkout.
func (w *workspace) run(dir string, argv ...string) (string, error) {
	return output(w.command(dir, argv...))
}

// command has go see each module as a user would, alone, except that siblings
// come from this checkout's history: nothing has to be pushed first.
func (w *workspace) command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = filepath.Join(w.top, dir)
	if argv[0] == "go" {
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOPRIVATE="+w.repo, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url."+w.top+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+w.repo)
	}
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("in %s: %s: %w\n%s%s", cmd.Dir, strings.Join(cmd.Args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
