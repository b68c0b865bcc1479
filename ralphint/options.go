package ralphint

import "github.com/contain/contain/core"

// Options describe one run. The zero value runs the command unconfined.
type Options struct {
	// ContainmentRoot is the absolute path of the checkout. Empty means that
	// the command is not contained: it is never derived from the command's Dir.
	ContainmentRoot string

	// ContainmentWritePaths are further writable files and directories. They
	// must be absolute and exist; for paths to be created, use Binding.
	ContainmentWritePaths []string

	Binding    Binding
	Presets    []Preset
	AcceptGaps []core.Gap

	// Declarations are checked before the command starts and again when it has
	// ended: against ContainmentRoot, or without one, the command's directory.
	Declarations core.Declarations

	// Events, if set, is told of a refused admission. Scope labels the event.
	Events EventSink
	Scope  Scope

	// OnNotice, if set, receives one-line warnings for the operator.
	OnNotice func(string)

	// OnRefusal, if set, receives each change that the boundary refuses, one
	// call at a time. Watching slows the command, and so does a slow callback.
	OnRefusal func(Refusal)

	// Set by Config.Options.
	configPath    string
	configGrants  []core.Grant
	providerPaths []string // the write_paths of every provider, chosen or not
	sources       []source
}

func (o Options) notify(notices ...string) {
	if o.OnNotice == nil {
		return
	}
	for _, notice := range notices {
		o.OnNotice(notice)
	}
}
