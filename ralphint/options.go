package ralphint

import (
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
)

// A Profile is a named set of options, each of which can also be set alone.
type Profile string

// The profiles. The empty Profile means ProfileStrict.
const (
	// ProfileStrict grants the root, the provider's state and what is named.
	ProfileStrict Profile = "strict"

	// ProfileDev is for a developer's working day. It also grants tools' caches
	// and stores and a worktree's git directory, puts scratch space outside the
	// checkout and ends survivors. Where it can, it uses namespaces, isolates
	// signals and saves a checkpoint.
	ProfileDev Profile = "dev"
)

// Scratch says where a run's temp directory lies.
type Scratch string

// The places for a run's temp directory.
const (
	ScratchInside  Scratch = "inside"  // in the root's .contain directory
	ScratchOutside Scratch = "outside" // in a new private directory, granted alone
)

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

	// Protect lists absolute paths inside the grants that stay read-only. On
	// Linux that needs namespaces, so Namespaces then defaults to auto.
	Protect []string

	// Sockets lists the outside sockets that stay reachable under IsolateSockets.
	Sockets []string

	// Profile fills in those of the next six options that are left unset.
	Profile        Profile
	Scratch        Scratch
	Namespaces     core.Mode // see [core.Restrictions] for these three
	IsolateSignals core.Mode
	IsolateSockets core.Mode
	Checkpoint     core.Mode // save the checkout first, for `contain changes` and `contain undo`
	EndSurvivors   *bool     // when the command exits, end the processes that it leaves running

	// Timeout, if set, ends the run as a context's deadline would. Grace is how
	// long the run's processes have between SIGTERM and SIGKILL when it is ended;
	// zero means five seconds.
	Timeout time.Duration
	Grace   time.Duration

	// Declarations are checked before the command starts and again when it has
	// ended: against ContainmentRoot, or without one, the command's directory.
	Declarations core.Declarations

	// Events, if set, is told of a refused admission, and of what a run with a
	// checkpoint has changed. Scope labels the events.
	Events EventSink
	Scope  Scope

	// RecordRefusals sends Events the refused changes too, grouped, when the
	// command has ended. It slows the command as OnRefusal does.
	RecordRefusals bool

	// OnNotice, if set, receives one-line warnings for the operator.
	OnNotice func(string)

	// OnRefusal, if set, receives each change that the boundary refuses, one
	// call at a time. Watching slows the command, and so does a slow callback.
	OnRefusal func(Refusal)

	// Ask, if set, gets the user's consent to a set-up step that a provider needs
	// before it starts. Without it no such step is taken, and a notice explains.
	Ask func(question string) bool

	fromConfig plan.Source // set by Config.Options
}

// settings returns o as the engine takes it.
func (o Options) settings() plan.Settings {
	return plan.Settings{
		Root:         o.ContainmentRoot,
		Write:        o.ContainmentWritePaths,
		Provider:     plan.Provider{Name: o.Binding.Name, Write: o.Binding.WritePaths, Create: o.Binding.CreatePaths},
		Presets:      convert[string](o.Presets),
		Gaps:         o.AcceptGaps,
		Declarations: o.Declarations,
		Protect:      o.Protect,
		Sockets:      o.Sockets,
		Profile:      plan.Profile(o.Profile),
		Choices: plan.Choices{
			Scratch:        plan.Scratch(o.Scratch),
			Namespaces:     o.Namespaces,
			IsolateSignals: o.IsolateSignals,
			IsolateSockets: o.IsolateSockets,
			Checkpoint:     o.Checkpoint,
			EndSurvivors:   o.EndSurvivors,
		},
		Timeout: o.Timeout,
		Grace:   o.Grace,
		Config:  o.fromConfig,
	}
}
