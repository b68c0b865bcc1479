package ralphint

import (
	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
)

// A Refusal is a change that the boundary stopped, and what would allow it.
type Refusal struct {
	core.Refusal
	Fix Fix
}

// A Fix is the narrowest way to allow a refused change in a later run: a preset,
// a grant or another root. With none of those, no option can help. It does not
// say that the change is wise.
type Fix struct {
	Preset Preset `json:"preset,omitempty"`
	Grant  string `json:"grant,omitempty"`
	Note   string `json:"note,omitempty"` // for people; its wording may change
	Root   string `json:"root,omitempty"`

	// Variable, if set, moves the path. Pointing it at a writable directory is
	// the one fix that is open to a command that already runs.
	Variable string `json:"variable,omitempty"`

	// Harmless marks a write that its program is known to try, and to work without.
	Harmless bool `json:"harmless,omitempty"`
}

func newRefusal(r core.Refusal, f advice.Fix) Refusal {
	fix := Fix{Preset: Preset(f.Preset), Grant: f.Grant, Note: f.Note, Root: f.Root, Variable: f.Variable, Harmless: f.Harmless}
	return Refusal{Refusal: r, Fix: fix}
}
