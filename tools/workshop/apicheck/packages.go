package main

import (
	"fmt"
	"go/types"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

// loadWorkspace type-checks every released package, as built for goos.
func loadWorkspace(goos string) ([]*types.Package, error) {
	config := &packages.Config{
		// NeedSyntax has it read the source. Export data omits unexported types.
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH=amd64", "CGO_ENABLED=0"),
	}
	loaded, err := packages.Load(config, "work")
	if err != nil {
		return nil, fmt.Errorf("loading the packages for %s: %w", goos, err)
	}
	var released []*types.Package
	for _, pkg := range loaded {
		if strings.HasPrefix(pkg.PkgPath, modulePrefix+"tools/workshop/") {
			continue
		}
		if len(pkg.Errors) > 0 {
			return nil, fmt.Errorf("%s does not build for %s: %w", pkg.PkgPath, goos, pkg.Errors[0])
		}
		released = append(released, pkg.Types)
	}
	return released, nil
}
