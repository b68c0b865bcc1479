// Package environ is the world as a command will see it, which need not be this
// process's: its variables, its directory and its home.
package environ

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// An Env is one command's environment.
type Env struct {
	Vars []string // NAME=value; of a repeated name, the last counts
	Dir  string   // empty for this process's directory
	Home string
}

// Of returns the environment that cmd would start with.
func Of(cmd *exec.Cmd) Env {
	e := Env{Vars: cmd.Environ(), Dir: cmd.Dir}
	e.Home = e.Get("HOME")
	if e.Home == "" {
		e.Home, _ = os.UserHomeDir()
	}
	return e
}

// Own returns this process's environment.
func Own() Env { return Of(&exec.Cmd{}) }

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, v := range slices.Backward(e.Vars) {
		if defines(v, name) {
			return v[len(name)+1:]
		}
	}
	return ""
}

// Set gives a variable a value. Copies of e that were made earlier keep theirs.
func (e *Env) Set(name, value string) { e.SetAll(name + "=" + value) }

// SetAll is [Env.Set] for each NAME=value in turn.
func (e *Env) SetAll(assignments ...string) {
	vars := append(make([]string, 0, len(e.Vars)+len(assignments)), e.Vars...)
	for _, assignment := range assignments {
		name, _, _ := strings.Cut(assignment, "=")
		vars = slices.DeleteFunc(vars, func(v string) bool { return defines(v, name) })
		vars = append(vars, assignment)
	}
	e.Vars = vars
}

// Unset takes a variable away. Copies of e that were made earlier keep it.
func (e *Env) Unset(name string) {
	e.Vars = slices.DeleteFunc(slices.Clone(e.Vars), func(v string) bool { return defines(v, name) })
}

func defines(entry, name string) bool {
	return len(entry) > len(name) && entry[len(name)] == '=' && strings.HasPrefix(entry, name)
}

// Expand replaces a leading ~. Without a home the path stays relative.
func (e Env) Expand(path string) string { return fspath.Expand(e.Home, path) }

// Abs returns the path that the command would mean by a setting's value.
func (e Env) Abs(value string) string {
	value = e.Expand(value)
	if filepath.IsAbs(value) {
		return value
	}
	dir, _ := filepath.Abs(e.Dir)
	return fspath.Join(dir, value)
}

// SearchPath returns the absolute directories of PATH.
func (e Env) SearchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(e.Get("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}
