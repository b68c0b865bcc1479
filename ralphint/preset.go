package ralphint

import "github.com/contain/contain/internal/catalog"

// A Preset names the grants that an everyday tool needs.
type Preset string

// Some of the presets. [Presets] lists them all.
const (
	PresetCargo  Preset = "cargo"
	PresetGit    Preset = "git"
	PresetGitAll Preset = "git-all"
	PresetGo     Preset = "go"
	PresetNpm    Preset = "npm"
	PresetShm    Preset = "shm"
	PresetTmp    Preset = "tmp"
)

// ErrUnknownPreset means that a name is not one of [Presets].
var ErrUnknownPreset = catalog.ErrUnknownPreset

// Presets returns every preset, in alphabetical order.
func Presets() []Preset { return convert[Preset](catalog.PresetNames()) }

func convert[To, From ~string](names []From) (converted []To) {
	for _, name := range names {
		converted = append(converted, To(name))
	}
	return converted
}
