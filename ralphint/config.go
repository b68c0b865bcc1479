package ralphint

import "github.com/contain/contain/internal/config"

// MaxConfigBytes is the size of the largest config file that is read.
const MaxConfigBytes = config.MaxBytes

// A Config holds an operator's projects and providers. The zero value has none.
type Config struct {
	file config.File
}

// LoadConfig reads the TOML file at path. An empty path means contain/config.toml
// in [os.UserConfigDir], which need not exist.
func LoadConfig(path string) (Config, error) {
	file, err := config.Load(path)
	return Config{file: file}, err
}

// Path returns the file that was read, or the default one if it does not exist.
func (c Config) Path() string { return c.file.Path() }

// Warnings returns a line for each of the first settings in the file that were
// ignored, and one that counts the rest.
func (c Config) Warnings() []string { return c.file.Warnings() }

// A Selection picks the parts of a [Config] that apply to one run.
type Selection struct {
	Root     string // the checkout, as an absolute path
	Project  string // must be in the config; empty picks each project that covers Root
	Provider string // must be in the config or built in; empty picks by Command
	Command  string // its base name is the provider's, whether known or not
}

// Options returns the options for a run. ContainmentRoot is empty if, and only
// if, a selected project sets contain_provider_writes to false.
func (c Config) Options(s Selection) (Options, error) {
	run, err := c.file.Select(config.Selection(s))
	if err != nil {
		return Options{}, err
	}
	return Options{
		ContainmentRoot: run.Root,
		Binding: Binding{
			Name:                run.Provider.Name,
			SupportsContainment: run.Capable,
			WritePaths:          run.Provider.Write,
			CreatePaths:         run.Provider.Create,
		},
		Presets:        convert[Preset](run.Presets),
		AcceptGaps:     run.Gaps,
		Profile:        Profile(run.Profile),
		Scratch:        Scratch(run.Scratch),
		Namespaces:     run.Namespaces,
		IsolateSignals: run.IsolateSignals,
		IsolateSockets: run.IsolateSockets,
		Checkpoint:     run.Checkpoint,
		EndSurvivors:   run.EndSurvivors,
		Scope:          Scope{ProjectID: run.Project},
		fromConfig:     run.Config,
	}, nil
}
