package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/catalog"
)

const shimDir = catalog.LentDir + "/bin"

// writeShims returns the directory to put first on PATH, or "" if it wrote nothing.
func (s *Space) writeShims(shims []catalog.Shim) string {
	dir := filepath.Join(s.name, filesDir, shimDir)
	if len(shims) == 0 || strings.ContainsRune(s.Dir, os.PathListSeparator) || s.parent.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	_ = chown(s.parent, s.owner, filepath.Dir(dir), dir)
	s.shims = map[string]string{}
	for _, shim := range shims {
		script := "#!/bin/sh\nexec"
		for _, word := range append([]string{shim.Program}, shim.Args...) {
			script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		name := filepath.Base(shim.Program)
		if s.parent.WriteFile(filepath.Join(dir, name), []byte(script+` "$@"`+"\n"), 0o755) == nil {
			s.shims[shim.Program] = filepath.Join(s.Dir, shimDir, name)
		}
	}
	return filepath.Join(s.Dir, shimDir)
}

// Shimmed returns what to start for the program at path: its shim, or else itself.
func (s *Space) Shimmed(path string) string { return cmp.Or(s.shims[path], path) }
