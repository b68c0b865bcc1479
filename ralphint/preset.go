package ralphint

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/contain/contain/core"
)

// A Preset names the grants that an everyday tool needs.
type Preset string

// The presets.
const (
	PresetCargo Preset = "cargo"
	PresetGit   Preset = "git"
	PresetGo    Preset = "go"
	PresetNpm   Preset = "npm"
	PresetShm   Preset = "shm"
)

// ErrUnknownPreset means that a name is not one of [Presets].
var ErrUnknownPreset = errors.New("unknown preset")

// A preset's grants are created if they have a Kind, and must exist otherwise.
var presets = []struct {
	name     Preset
	measured string
	grants   func(e environ, root string) ([]core.Grant, error)
}{
	{PresetCargo, "cargo 1.95", func(e environ, _ string) ([]core.Grant, error) {
		home := e.path("CARGO_HOME", "~/.cargo") // as a whole it holds bin and credentials
		return []core.Grant{
			{Path: home + "/registry", Kind: core.KindDirectory, Reason: "downloaded crates"},
			{Path: home + "/git", Kind: core.KindDirectory, Reason: "git dependencies"},
			{Path: home + "/.package-cache", Kind: core.KindFile, Reason: "the download lock"},
			{Path: home + "/.package-cache-mutate", Kind: core.KindFile, Reason: "the build lock"},
		}, nil
	}},
	{PresetGit, "git 2.39", func(_ environ, root string) ([]core.Grant, error) { return gitGrants(root) }},
	{PresetGo, "go 1.26", func(e environ, _ string) ([]core.Grant, error) {
		first, _, _ := strings.Cut(e.goSetting("GOPATH"), string(filepath.ListSeparator))
		gopath := e.place(first, "~/go")
		return []core.Grant{
			{Path: e.place(e.goSetting("GOMODCACHE"), gopath+"/pkg/mod"), Kind: core.KindDirectory, Reason: "downloaded modules"},
			{Path: gopath + "/pkg/sumdb", Kind: core.KindDirectory, Reason: "the checksum database's state"},
		}, nil
	}},
	{PresetNpm, "npm 11", func(e environ, _ string) ([]core.Grant, error) {
		return []core.Grant{{Path: e.npmCache(), Kind: core.KindDirectory, Reason: "the shared cache and logs"}}, nil
	}},
	{PresetShm, "Python 3.11", func(environ, string) ([]core.Grant, error) {
		if runtime.GOOS != "linux" {
			return nil, nil // elsewhere, shared memory is not a file
		}
		return []core.Grant{{Path: "/dev/shm", Reason: "shared memory and semaphores"}}, nil
	}},
}

// Presets returns every preset, in alphabetical order.
func Presets() []Preset {
	var names []Preset
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

func (name Preset) grants(e environ, root string) ([]core.Grant, error) {
	for _, p := range presets {
		if p.name != name {
			continue
		}
		grants, err := p.grants(e, root)
		for i, g := range grants {
			grants[i].Origin = core.OriginPreset
			grants[i].Reason = fmt.Sprintf("%s: %s (measured with %s)", name, g.Reason, p.measured)
		}
		return grants, err
	}
	return nil, fmt.Errorf("%w %q: choose from %v", ErrUnknownPreset, name, Presets())
}
