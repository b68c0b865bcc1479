package config

import (
	"fmt"
	"reflect"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/event"
)

// A Profile is a named set of options, each of which can also be set alone.
type Profile string

// The profiles. The empty Profile means ProfileStrict.
const (
	// ProfileStrict grants the root, the provider's state and what is named.
	ProfileStrict Profile = "strict"

	// ProfileDev is for a developer's working day. It also grants tools' caches
	// and stores and a worktree's git directory, puts scratch space outside the
	// checkout, saves a checkpoint and ends survivors. Where it can, it
	// isolates signals.
	ProfileDev Profile = "dev"
)

// Scratch says where a run's temp directory lies.
type Scratch string

// The places for a run's temp directory.
const (
	ScratchInside  Scratch = "inside"  // in the root's .contain directory
	ScratchOutside Scratch = "outside" // in a new private directory, granted alone
)

// A Binding says what one provider needs in order to run contained. Paths may
// start with ~/, and a missing one is created as a private directory, unless it
// looks like a file or a pattern, which is refused.
type Binding struct {
	// Name selects built-in knowledge, as for claude or codex, and names the
	// provider in events. It defaults to the command's base name.
	// docs/reference.md lists the built-in names.
	Name string

	// SupportsContainment set to false refuses the provider wherever
	// containment is requested. Unset means that it is capable.
	SupportsContainment *bool

	// WritePaths are granted. Nil means the built-in paths of Name; any other
	// value, even an empty one, replaces them.
	WritePaths []string

	// CreatePaths are directories that must exist but need no grant.
	CreatePaths []string
}

// Options describe one run. The zero value runs the command unconfined.
type Options struct {
	// ContainmentRoot is the absolute path of the checkout. Empty means that
	// the command is not contained: it is never derived from the command's Dir.
	ContainmentRoot string

	// ContainmentWritePaths are further writable files and directories. They
	// must be absolute and exist; for paths to be created, use Binding.
	ContainmentWritePaths []string

	Binding    Binding
	Presets    []catalog.PresetName
	AcceptGaps []core.Gap

	// Protect lists absolute paths inside the grants that stay read-only. On
	// Linux that needs namespaces.
	Protect []string

	// Hide lists absolute paths that the command can neither read nor change. The
	// checkpoints are then hidden too. On Linux that needs namespaces.
	Hide []string

	// Sockets lists outside sockets to keep open, besides those that everyday work
	// needs, such as ssh-agent's. A directory stands for all that are beneath it.
	Sockets []string

	// Profile fills in those of the next six options that are left unset.
	Profile        Profile
	Scratch        Scratch
	Namespaces     core.Mode // see [core.Restrictions] for these three
	IsolateSignals core.Mode
	IsolateSockets core.Mode
	Checkpoint     core.Mode // save the checkout first, for `contain changes` and `contain undo`
	EndSurvivors   *bool     // when the command exits, end the processes that it leaves running

	// CheckpointBudget is the number of bytes that the store of checkpoints must stay
	// within. Zero means 20 GiB, or a quarter of the free space if that is less.
	CheckpointBudget int64

	// NoSave lists absolute paths that the checkpoint leaves out.
	NoSave []string

	// Timeout, if set, ends the run as a context's deadline would. Grace is how
	// long the run's processes have between SIGTERM and SIGKILL when it is ended;
	// zero means five seconds.
	Timeout time.Duration
	Grace   time.Duration

	// Declarations are checked before the command starts and again when it has
	// ended: against ContainmentRoot, or without one, the command's directory.
	Declarations core.Declarations

	// Events, if set, is told of a refused admission, of what a run with a checkpoint
	// has changed, and of the end of the run. Scope labels the events.
	Events event.Sink
	Scope  event.Scope

	// RecordRefusals sends Events the refused changes too, grouped, when the
	// command has ended. It slows the command as OnRefusal does.
	RecordRefusals bool

	// OnNotice, if set, receives one-line warnings for the operator.
	OnNotice func(string)

	// OnRefusal, if set, receives each change that the boundary refuses, one
	// call at a time. Watching slows the command, and so does a slow callback.
	OnRefusal func(advice.Refusal)

	// Ask, if set, gets the user's consent to a set-up step that a provider needs
	// before it starts, and decides about paths that are too large to save. Without
	// it no such step is taken, and such a run is refused.
	Ask func(question string) bool

	source Source // set by File.Options
}

// Merge lays over on base. Lists are joined, and any other option that over sets
// wins. That one rule combines a profile, the config's tables and the flags.
func Merge(base, over Options) Options {
	merged := reflect.ValueOf(&base).Elem()
	for i := range merged.NumField() {
		to, from := merged.Field(i), reflect.ValueOf(&over).Elem().Field(i)
		switch {
		case !to.CanSet() || from.IsZero():
		case to.Kind() == reflect.Slice:
			to.Set(reflect.AppendSlice(to.Slice3(0, to.Len(), to.Len()), from))
		default:
			to.Set(from)
		}
	}
	base.source = base.source.merge(over.source)
	return base
}

// Defaults returns the options that a profile stands for.
func Defaults(p Profile) (Options, error) {
	no, yes := false, true
	switch p {
	case ProfileStrict, "":
		return Options{
			Profile: ProfileStrict, Scratch: ScratchInside, Checkpoint: core.ModeOff, EndSurvivors: &no,
			Namespaces: core.ModeAuto, IsolateSignals: core.ModeOff, IsolateSockets: core.ModeAuto,
		}, nil
	case ProfileDev:
		return Options{
			Profile: ProfileDev, Scratch: ScratchOutside, Checkpoint: core.ModeRequire, EndSurvivors: &yes,
			Namespaces: core.ModeAuto, IsolateSignals: core.ModeAuto, IsolateSockets: core.ModeAuto,
		}, nil
	}
	return Options{}, fmt.Errorf("unknown profile %q: choose strict or dev", p)
}
