package main

import (
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// needs returns the modules that a module imports, and the siblings that it
// pins. The workspace builds without requirements, so go.mod may lack some.
func (w *workspace) needs(module string) ([]string, error) {
	imports, err := w.imports(module)
	if err != nil {
		return nil, err
	}
	pins, err := w.pins(module)
	if err != nil {
		return nil, err
	}
	needs := map[string]bool{}
	for _, pin := range pins {
		needs[pin.Path] = true
	}
	for _, imported := range imports {
		if provider := w.moduleOf(imported); provider != "" && provider != module {
			needs[provider] = true
		}
	}
	return slices.Sorted(maps.Keys(needs)), nil
}

// imports reads the source, so that every system and build tag counts, as in go mod tidy.
func (w *workspace) imports(module string) ([]string, error) {
	files, err := w.run(".", "git", "ls-files", "-z", "--", w.dirs[module]+"/*.go", ":!*/testdata/*")
	if err != nil {
		return nil, err
	}
	var imports []string
	for name := range strings.SplitSeq(files, "\x00") {
		// A file of a nested module is not this one's.
		if name == "" || w.moduleOf(w.repo+"/"+name) != module {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(w.top, name), nil, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imports = append(imports, imported)
		}
	}
	return imports, nil
}

// moduleOf returns the known module with the longest path that holds a package, or "".
func (w *workspace) moduleOf(pkg string) string {
	for ; strings.Contains(pkg, "/"); pkg = path.Dir(pkg) {
		if w.isSibling(pkg) || w.outside[pkg] != "" {
			return pkg
		}
	}
	return ""
}
