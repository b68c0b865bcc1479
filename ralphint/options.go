package ralphint

import (
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
)

// Options describe one run. The zero value runs the command unconfined.
//
//	type Options struct {
//		// ContainmentRoot is the absolute path of the checkout. Empty means that
//		// the command is not contained: it is never derived from the command's Dir.
//		ContainmentRoot string
//
//		// ContainmentWritePaths are further writable files and directories. They
//		// must be absolute and exist; for paths to be created, use Binding.
//		ContainmentWritePaths []string
//
//		Binding    Binding
//		Presets    []catalog.PresetName
//		AcceptGaps []core.Gap
//
//		// Protect lists absolute paths inside the grants that stay read-only. On
//		// Linux that needs namespaces.
//		Protect []string
//
//		// Hide lists absolute paths that the command can neither read nor change. The
//		// checkpoints are then hidden too. On Linux that needs namespaces.
//		Hide []string
//
//		// Sockets lists outside sockets to keep open, besides those that everyday work
//		// needs, such as ssh-agent's. A directory stands for all that are beneath it.
//		Sockets []string
//
//		// Profile fills in those of the next six options that are left unset.
//		Profile        Profile
//		Scratch        Scratch
//		Namespaces     core.Mode // see [core.Restrictions] for these three
//		IsolateSignals core.Mode
//		IsolateSockets core.Mode
//		Checkpoint     core.Mode // save the checkout first, for `contain changes` and `contain undo`
//		EndSurvivors   *bool     // when the command exits, end the processes that it leaves running
//
//		// CheckpointBudget is the number of bytes that the store of checkpoints must stay
//		// within. Zero means 20 GiB, or a quarter of the free space if that is less.
//		CheckpointBudget int64
//
//		// NoSave lists absolute paths that the checkpoint leaves out.
//		NoSave []string
//
//		// Timeout, if set, ends the run as a context's deadline would. Grace is how
//		// long the run's processes have between SIGTERM and SIGKILL when it is ended;
//		// zero means five seconds.
//		Timeout time.Duration
//		Grace   time.Duration
//
//		// Declarations are checked before the command starts and again when it has
//		// ended: against ContainmentRoot, or without one, the command's directory.
//		Declarations core.Declarations
//
//		// Events, if set, is told of a refused admission, of what a run with a checkpoint
//		// has changed, and of the end of the run. Scope labels the events.
//		Events event.Sink
//		Scope  event.Scope
//
//		// RecordRefusals sends Events the refused changes too, grouped, when the
//		// command has ended. It slows the command as OnRefusal does.
//		RecordRefusals bool
//
//		// OnNotice, if set, receives one-line warnings for the operator.
//		OnNotice func(string)
//
//		// OnRefusal, if set, receives each change that the boundary refuses, one
//		// call at a time. Watching slows the command, and so does a slow callback.
//		OnRefusal func(advice.Refusal)
//
//		// Ask, if set, gets the user's consent to a set-up step that a provider needs
//		// before it starts, and decides about paths that are too large to save. Without
//		// it no such step is taken, and such a run is refused.
//		Ask func(question string) bool
//
//	}
type Options = config.Options

// A Binding says what one provider needs in order to run contained.
//
//	type Binding struct {
//		// Name selects built-in knowledge, as for claude or codex, and names the
//		// provider in events. It defaults to the command's base name.
//		// docs/reference.md lists the built-in names.
//		Name string
//
//		// SupportsContainment set to false refuses the provider wherever
//		// containment is requested. Unset means that it is capable.
//		SupportsContainment *bool
//
//		// WritePaths are granted. Nil means the built-in paths of Name; any other
//		// value, even an empty one, replaces them.
//		WritePaths []string
//
//		// CreatePaths are directories that must exist but need no grant.
//		CreatePaths []string
//	}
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
//
//	type File struct {
//	}
type Config = config.File

// A Selection picks the parts of a [Config] that apply to one run.
//
//	type Selection struct {
//		Root     string // the checkout, as an absolute path
//		Project  string // must be in the config; empty picks each project that covers Root
//		Provider string // must be in the config or built in; empty picks by Command
//		Command  string // its base name is the provider's, whether known or not
//	}
type Selection = config.Selection

// LoadConfig reads the TOML file at path. An empty path means contain/config.toml
// in [os.UserConfigDir], which need not exist.
func LoadConfig(path string) (Config, error) { return config.Load(path) }
