package plan

import (
	"cmp"
	"fmt"
	"time"

	"github.com/contain/contain/core"
)

// Settings are all that a user can say about one run. ralphint.Options
// documents each of them.
type Settings struct {
	Root         string // empty for a run that is not contained
	Write        []string
	Provider     Provider
	Presets      []string
	Gaps         []core.Gap
	Declarations core.Declarations

	Protect []string
	Sockets []string

	Profile Profile
	Choices

	Timeout time.Duration
	Grace   time.Duration

	Config Source
}

// Unused warns of settings that shape a boundary, in a run that has none by
// mistake. A config that turns containment off is no mistake.
func (s Settings) Unused() (notices []string) {
	shapesBoundary := len(s.Presets)+len(s.Protect) > 0 || s.Profile == Dev ||
		s.Namespaces.On() || s.IsolateSignals.On() || s.IsolateSockets.On() || s.Checkpoint.On()
	if s.Root != "" || s.Config.Path != "" || !shapesBoundary {
		return nil
	}
	return []string{"the command is not contained, so its presets, profile and restrictions have no effect; set ContainmentRoot"}
}

// A Provider is a binding as the user declared it.
type Provider struct {
	Name   string
	Write  []string // nil for the built-in paths of Name
	Create []string
}

// Choices are the settings that a profile fills in where the user has not.
type Choices struct {
	Scratch        Scratch
	Namespaces     core.Mode
	IsolateSignals core.Mode
	IsolateSockets core.Mode
	Checkpoint     core.Mode
	EndSurvivors   *bool
}

// Or returns c, with each choice that it leaves open taken from defaults.
func (c Choices) Or(defaults Choices) Choices {
	return Choices{
		Scratch:        cmp.Or(c.Scratch, defaults.Scratch),
		Namespaces:     cmp.Or(c.Namespaces, defaults.Namespaces),
		IsolateSignals: cmp.Or(c.IsolateSignals, defaults.IsolateSignals),
		IsolateSockets: cmp.Or(c.IsolateSockets, defaults.IsolateSockets),
		Checkpoint:     cmp.Or(c.Checkpoint, defaults.Checkpoint),
		EndSurvivors:   cmp.Or(c.EndSurvivors, defaults.EndSurvivors),
	}
}

// Scratch says where a run's temp directory lies.
type Scratch string

// The places for a run's temp directory.
const (
	ScratchInside  Scratch = "inside"
	ScratchOutside Scratch = "outside"
)

// A Profile is a named set of choices and presets. The empty one is Strict.
type Profile string

// The profiles. Dev also has each preset that the catalogue marks for it.
const (
	Strict Profile = "strict"
	Dev    Profile = "dev"
)

func (p Profile) choices() (Choices, error) {
	endSurvivors := p == Dev
	switch p {
	case Strict, "":
		return Choices{
			Scratch: ScratchInside, Namespaces: core.ModeOff, IsolateSignals: core.ModeOff, IsolateSockets: core.ModeOff,
			Checkpoint: core.ModeOff, EndSurvivors: &endSurvivors,
		}, nil
	case Dev:
		return Choices{
			Scratch: ScratchOutside, Namespaces: core.ModeAuto, IsolateSignals: core.ModeAuto, IsolateSockets: core.ModeOff,
			Checkpoint: core.ModeAuto, EndSurvivors: &endSurvivors,
		}, nil
	}
	return Choices{}, fmt.Errorf("unknown profile %q: choose strict or dev", p)
}

// choose returns every choice, filled in and checked. wantsMounts says that the
// user asked for something that Linux gives only through namespaces.
func (s Settings) choose(wantsMounts bool) (Choices, error) {
	defaults, err := s.Profile.choices()
	if err != nil {
		return Choices{}, err
	}
	if wantsMounts {
		defaults.Namespaces = core.ModeAuto
	}
	c := s.Or(defaults)
	switch {
	case c.Scratch != ScratchInside && c.Scratch != ScratchOutside:
		return Choices{}, fmt.Errorf("unknown place %q for scratch space: choose inside or outside", c.Scratch)
	case c.Checkpoint != core.ModeOff && !c.Checkpoint.On():
		return Choices{}, fmt.Errorf("unknown mode %q for checkpoints: choose off, auto or require", c.Checkpoint)
	case s.Timeout < 0 || s.Grace < 0:
		return Choices{}, fmt.Errorf("the timeout (%v) and the grace period (%v) may not be negative", s.Timeout, s.Grace)
	}
	return c, nil
}
