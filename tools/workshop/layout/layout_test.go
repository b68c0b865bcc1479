// Package layout checks that imports between the modules point down only,
// and that the links in the manual lead somewhere.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	repo     = "github.com/contain/contain/"
	workshop = "tools/workshop" // never released, so it may import anything
	sys      = "golang.org/x/sys"
	term     = "golang.org/x/term"
	toml     = "github.com/pelletier/go-toml/v2"
)

var engineLibraries = []string{
	sys, term, toml, "github.com/docker/go-units", "github.com/fsnotify/fsnotify", "github.com/restic/chunker", "github.com/tailscale/hujson",
	"github.com/rogpeppe/go-internal/diff",
}

// modules says what each may import besides itself and the standard library.
// Importers download the libraries of tests too, so those are listed as well.
var modules = map[string]struct{ siblings, libraries, forTests []string }{
	"core":        {},
	"darwin":      {siblings: []string{"core"}},
	"windowsstub": {siblings: []string{"core"}},
	"linux":       {siblings: []string{"core"}, libraries: []string{sys}},
	"helper":      {siblings: []string{"core", "linux"}},
	"internal":    {siblings: []string{"core", "darwin", "linux", "windowsstub"}, libraries: engineLibraries},
	"ralphint":    {siblings: []string{"core", "darwin", "linux", "windowsstub", "internal"}, libraries: []string{sys, toml}},
	"tools": {
		siblings:  []string{"core", "darwin", "linux", "windowsstub", "internal", "ralphint"},
		libraries: []string{sys, term, toml, "github.com/spf13/pflag"},
		forTests:  []string{"github.com/creack/pty", "github.com/rogpeppe/go-internal"},
	},
}

func TestImportsPointDown(t *testing.T) {
	faults, files := check(t, os.DirFS("../../.."))
	if files < len(modules) {
		t.Fatalf("found only %d Go files", files)
	}
	for _, fault := range faults {
		t.Error(fault)
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	for file, imported := range map[string]string{
		"core/a.go":             sys + "/unix",
		"linux/a_darwin.go":     repo + "darwin",
		"internal/b/a_test.go":  repo + "ralphint/contain",
		"tools/cmd/a.go":        "github.com/creack/pty",
		"tools/cmd/a_test.go":   repo + workshop + "/providers",
		"another-folder/doc.go": "fmt",
	} {
		tree := fstest.MapFS{file: {Data: []byte("package p; import " + strconv.Quote(imported))}}
		if faults, _ := check(t, tree); len(faults) != 1 {
			t.Errorf("%s imports %s: got %q; want one fault", file, imported, faults)
		}
	}
}

// check reads the source, so that every system and build tag counts.
func check(t *testing.T, tree fs.FS) (faults []string, files int) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := file != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || file == workshop || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if entry.IsDir() || path.Ext(file) != ".go" {
			return nil
		}
		files++
		source, err := fs.ReadFile(tree, file)
		if err != nil {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if !mayImport(file, imported) {
				faults = append(faults, file+" may not import "+imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return faults, files
}

func mayImport(file, imported string) bool {
	name, _, _ := strings.Cut(file, "/")
	module, known := modules[name]
	isIn := func(prefix string) bool { return imported == prefix || strings.HasPrefix(imported, prefix+"/") }
	host, _, _ := strings.Cut(imported, "/")
	switch {
	case !known || isIn(repo+workshop):
		return false
	case !strings.Contains(host, ".") || isIn(repo+name):
		return true
	case strings.HasSuffix(file, "_test.go") && slices.ContainsFunc(module.forTests, isIn):
		return true
	}
	return slices.ContainsFunc(module.libraries, isIn) ||
		slices.ContainsFunc(module.siblings, func(sibling string) bool { return isIn(repo + sibling) })
}
