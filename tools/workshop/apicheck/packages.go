package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// loadWorkspace type-checks every package of the workspace, as built for
// goos. It reads the source, because export data omits unexported types.
func loadWorkspace(goos string) ([]*types.Package, error) {
	list := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export,DepOnly", "work")
	list.Stderr = os.Stderr
	list.Env = append(os.Environ(), "GOOS="+goos, "GOARCH=amd64", "CGO_ENABLED=0")
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list for %s: %w", goos, err)
	}
	fset, exports := token.NewFileSet(), map[string]string{}
	config := types.Config{
		IgnoreFuncBodies: true,
		Importer:         importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }),
	}
	var packages []*types.Package
	for stream := json.NewDecoder(bytes.NewReader(out)); stream.More(); { // imports come before their importers
		var listed struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
			DepOnly                 bool
		}
		if err := stream.Decode(&listed); err != nil {
			return nil, err
		}
		exports[listed.ImportPath] = listed.Export
		if listed.DepOnly {
			continue
		}
		files := make([]*ast.File, len(listed.GoFiles))
		for i, name := range listed.GoFiles {
			if files[i], err = parser.ParseFile(fset, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
		}
		pkg, err := config.Check(listed.ImportPath, fset, files, nil)
		if err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
