// Package shim knows the scripts that stand in for agents on PATH, and finds the programs behind them.
package shim

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// Subcommand is the one, left out of the help, to which a shim hands its agent's name and arguments.
const Subcommand = "shim"

// Header begins every shim. By that one is known under any name, in any home.
const Header = "#!/bin/sh\n# A shim, written by contain setup.\n"

// Dir returns the directory of shims that goes on PATH.
func Dir(e environ.Env) string { return filepath.Join(catalog.ShimHome(e), "bin") }

func isShim(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(Header))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == Header
}

// candidates lists the programs of that name, shims too, in the order of PATH.
func candidates(name string, e environ.Env) (paths []string) {
	for _, dir := range append(e.SearchPath(), filepath.Dir(catalog.InstalledOffPath(name, e))) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) {
			if _, err := exec.LookPath(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Program returns the agent's own program, or "" if it is not installed.
func Program(name string, e environ.Env) string {
	for _, path := range candidates(name, e) {
		if !isShim(path) {
			return path
		}
	}
	return ""
}

// LeavePath takes the shims off this process's PATH. A version manager's launcher
// may search PATH for the agent, and must not come back to one.
func LeavePath() {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	rest := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return strings.HasSuffix(filepath.Clean(dir), "/contain/shims/bin")
	})
	if len(rest) < len(dirs) {
		_ = os.Setenv("PATH", strings.Join(rest, string(filepath.ListSeparator)))
	}
}

// An Agent is one that is installed.
type Agent struct {
	Name    string `json:"name"`
	Program string `json:"program"`
	Covered bool   `json:"covered"`       // its name, looked up on this PATH, starts it contained
	Fix     string `json:"fix,omitempty"` // if it is not
}

// Agents lists the known agents that are installed.
func Agents(e environ.Env) (agents []Agent) {
	for _, b := range catalog.Bindings {
		a := Agent{Name: b.Name, Program: Program(b.Name, e)}
		switch {
		case a.Program == "":
			continue
		case isShim(candidates(a.Name, e)[0]):
			a.Covered = true
		case fspath.IsMissing(filepath.Join(Dir(e), a.Name)):
			a.Fix = "run contain setup"
		default:
			a.Fix = "its shim is not first on this PATH; open a new shell, and if that does not help, run contain setup"
		}
		agents = append(agents, a)
	}
	return agents
}
