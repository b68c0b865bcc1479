package catalog

import (
	"bytes"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
)

// A Fence is an empty manifest that stands between a temp directory in the
// checkout and the checkout's own manifest. Tools look for theirs in each directory
// upwards, so work in the temp directory finds the fence, and changes only that.
type Fence struct{ Name, Text string }

// fences each stand in front of the manifest of the same name.
var fences = []Fence{
	{Name: "package.json", Text: "{}\n"}, // npm, pnpm, yarn and bun
	{Name: "pnpm-workspace.yaml", Text: "packages: ['tmp/**']\n"},
	{Name: "deno.json", Text: "{}\n"},
	{Name: "deno.jsonc", Text: "{}\n"},
	{Name: "Cargo.toml", Text: "[package]\nname = 'scratch'\nversion = '0.0.0'\n[lib]\npath = 'lib.rs'\n"},
	{Name: "pyproject.toml", Text: "[tool.uv]\nmanaged = false\n"}, // uv, poetry and pdm
	{Name: "pixi.toml"},
	{Name: "go.mod", Text: "module scratch\n"},
	{Name: "go.work"},
	{Name: "Gemfile"},
	{Name: "composer.json", Text: "{}\n"},
}

const cargoWorkspace = "[workspace]\nresolver = '2'\n"

// Fences returns those that a temp directory in root needs. They belong in the
// directory above it, and it must be named tmp. There is none without a manifest to
// protect, because a tool that finds no manifest at all works in its own directory.
func Fences(root string) (needed []Fence) {
	for _, fence := range fences {
		manifest := filepath.Join(root, fence.Name)
		if fspath.IsMissing(manifest) {
			continue
		}
		// cargo looks on past a package, and refuses to build a crate that the next
		// workspace does not list. So the fence has to be a workspace that takes it in.
		if fence.Name == "Cargo.toml" && bytes.Contains(fspath.Peek(manifest), []byte("[workspace")) {
			fence.Text = cargoWorkspace
		}
		needed = append(needed, fence)
	}
	return needed
}
