package main

import (
	"fmt"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// loadWorkspace type-checks every released package.
func loadWorkspace() ([]*types.Package, error) {
	config := &packages.Config{
		// NeedSyntax has it read the source. Export data omits unexported types.
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax,
	}
	loaded, err := packages.Load(config, "work")
	if err != nil {
		return nil, fmt.Errorf("loading the packages: %w", err)
	}
	var released []*types.Package
	for _, pkg := range loaded {
		if strings.HasPrefix(pkg.PkgPath, modulePrefix+"tools/workshop/") {
			continue
		}
		if len(pkg.Errors) > 0 {
			return nil, fmt.Errorf("%s does not build: %w", pkg.PkgPath, pkg.Errors[0])
		}
		released = append(released, pkg.Types)
	}
	return released, nil
}
