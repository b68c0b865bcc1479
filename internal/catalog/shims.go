package catalog

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Shim is a script that stands first on a run's PATH, and starts a program with
// further arguments. It is for a program that has no variable for them.
type Shim struct {
	Program string // its path, whose last name is the script's too
	Args    []string
}

// Shims returns those that a run needs. Only a working day has editors.
func Shims(t Temp, withEditors bool) (shims []Shim) {
	// ssh gives up if it cannot make its master's socket, and a master outside is closed.
	if sshSharesConnections(t.Env) {
		shims = append(shims, Shim{Program: findProgram(t.Env, "ssh"), Args: []string{"-o", "ControlPath=none"}})
	}
	// An editor's history holds commands that it runs later, so a run has its own.
	for _, name := range []string{"editor", "nvim", "vi", "vim"} {
		if !withEditors {
			break
		}
		program := findProgram(t.Env, name)
		switch kind := filepath.Base(fspath.Resolve(program)); {
		case strings.HasPrefix(kind, "vim") && !t.canWrite("~/.viminfo"):
			shims = append(shims, Shim{Program: program, Args: []string{"-i", t.lend("viminfo")}})
		case strings.HasPrefix(kind, "nvim") && !t.canWrite(xdgState+"/nvim"):
			shims = append(shims, Shim{Program: program, Args: []string{
				"-i", t.lend("shada"), "--cmd", "let &directory = $TMPDIR . '/" + LentDir + "//' | let &undodir = &directory",
			}})
		}
	}
	return slices.DeleteFunc(shims, func(s Shim) bool { return s.Program == "" })
}

// sshSharesConnections looks at ssh's settings, and at the files that they include.
func sshSharesConnections(e environ.Env) bool {
	const maxFiles = 64
	files := []string{e.Expand("~/.ssh/config"), "/etc/ssh/ssh_config"}
	for i := 0; i < min(len(files), maxFiles); i++ {
		for line := range bytes.Lines(fspath.Peek(files[i])) {
			words := strings.FieldsFunc(string(line), func(r rune) bool { return strings.ContainsRune(" \t\r\n=\"", r) })
			if len(words) < 2 {
				continue
			}
			if strings.EqualFold(words[0], "ControlPath") && words[1] != "none" {
				return true
			}
			for _, pattern := range words[1:] {
				if strings.EqualFold(words[0], "Include") {
					included, _ := filepath.Glob(fspath.Join(e.Expand("~/.ssh"), e.Expand(pattern)))
					files = append(files, included...)
				}
			}
		}
	}
	return false
}
