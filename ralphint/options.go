package ralphint

import (
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
)

// Options describe one run. The zero value runs the command unconfined.
type Options = config.Options

// A Binding says what one provider needs in order to run contained.
type Binding = config.Binding

// A Profile is a named set of options, each of which can also be set alone.
type Profile = config.Profile

// The profiles. The empty Profile means ProfileStrict.
const (
	ProfileStrict = config.ProfileStrict // the root, the provider's state and what is named
	ProfileDev    = config.ProfileDev    // as `contain dev`
)

// Scratch says where a run's temp directory lies.
type Scratch = config.Scratch

// The places for a run's temp directory.
const (
	ScratchInside  = config.ScratchInside  // in the root's .contain directory
	ScratchOutside = config.ScratchOutside // in a new private directory, granted alone
)

// A Preset names the grants that an everyday tool needs.
type Preset = catalog.PresetName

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
func Presets() (presets []Preset) {
	for _, name := range catalog.PresetNames() {
		presets = append(presets, Preset(name))
	}
	return presets
}

// MaxConfigBytes is the size of the largest config file that is read.
const MaxConfigBytes = config.MaxBytes

// A Config holds an operator's projects and providers. The zero value has none.
// Its method Options returns the options for one [Selection], Path the file that
// was read, and Warnings the settings that were ignored.
type Config = config.File

// A Selection picks the parts of a [Config] that apply to one run.
type Selection = config.Selection

// LoadConfig reads the TOML file at path. An empty path means contain/config.toml
// in [os.UserConfigDir], which need not exist.
func LoadConfig(path string) (Config, error) { return config.Load(path) }
