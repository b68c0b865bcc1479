package plan

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
)

// BoundaryVariable describes a run to a contain that is started inside it. A command
// that changes the value gains nothing: it stays in the boundary that it has.
const BoundaryVariable = "CONTAIN_BOUNDARY"

// A Boundary is what a user has chosen for a run. Agents' state, the temp directory and
// the dev profile's stores are left out, since they come with every such run.
type Boundary struct {
	Root       string
	Opened     []string  `json:",omitempty"` // each choice that widens the run
	Closed     []string  `json:",omitempty"` // each that narrows it
	Checkpoint core.Mode `json:",omitempty"`
}

func (p Plan) boundary() Boundary {
	b := Boundary{Root: p.Root, Checkpoint: p.Checkpoint}
	for _, g := range p.Grants {
		if g.Origin == core.OriginFlag || g.Origin == core.OriginConfig {
			b.Opened = append(b.Opened, "write "+g.Path)
		}
	}
	for _, preset := range catalog.Presets {
		switch {
		case preset.InDev || !slices.Contains(p.Presets, catalog.PresetName(preset.Name)):
		case preset.Secrets != nil:
			b.Closed = append(b.Closed, "with "+preset.Name)
		default:
			b.Opened = append(b.Opened, "with "+preset.Name)
		}
	}
	source := config.SourceOf(p.Options)
	b.Opened = slices.Concat(b.Opened, labelled("gap", p.AcceptGaps), labelled("socket", p.Sockets), labelled("socket", pathsOf(source.Sockets)))
	if !p.IsolateSockets.On() {
		b.Opened = append(b.Opened, "sockets")
	}
	b.Closed = slices.Concat(b.Closed, labelled("protect", p.Protect), labelled("protect", pathsOf(source.Protect)),
		labelled("hide", p.Hide), labelled("hide", pathsOf(source.Hide)))
	// An auto setting may fall back, so only a required one counts.
	for name, mode := range map[string]core.Mode{"namespaces": p.Namespaces, "signals": p.IsolateSignals, "sockets": p.IsolateSockets} {
		if mode == core.ModeRequire {
			b.Closed = append(b.Closed, name)
		}
	}
	b.Closed = append(b.Closed, otherRestrictions(p.Policy.Restrictions())...)
	return b
}

// otherRestrictions spells out each that has no rule above, so that none is lost by joining a run.
func otherRestrictions(r core.Restrictions) (choices []string) {
	hasRule := []string{
		"Namespaces", "PrivateTemp", "PrivateTempDir", "PrivateTempHidden", "Protected", "Hidden",
		"IsolateSignals", "IsolateSockets", "Sockets", "KnownSockets",
	}
	fields := reflect.ValueOf(r)
	for i := range fields.NumField() {
		name, value := fields.Type().Field(i).Name, fields.Field(i)
		if isEmpty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0; !isEmpty && !slices.Contains(hasRule, name) {
			choices = append(choices, fmt.Sprintf("%s %v", name, value))
		}
	}
	return choices
}

func labelled[T ~string](label string, values []T) (choices []string) {
	for _, value := range values {
		choices = append(choices, label+" "+string(value))
	}
	return choices
}

func pathsOf(entries []config.Entry) (paths []string) {
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

// DescribeBoundary returns the value of [BoundaryVariable].
func DescribeBoundary(p Plan) string {
	const most = 32 << 10 // exec refuses a long variable, and without one, runs nest instead
	text, _ := json.Marshal(p.boundary())
	if len(text) > most {
		return ""
	}
	return string(text)
}

// OuterBoundary returns the boundary that e tells of, or one that is as tight as no plan.
func OuterBoundary(e environ.Env) (b Boundary) {
	if json.Unmarshal([]byte(e.Get(BoundaryVariable)), &b) != nil {
		return Boundary{}
	}
	return b
}

// IsAsTightAs reports whether a command in b is held to all that p asks for.
func (b Boundary) IsAsTightAs(p Plan) bool {
	wanted := p.boundary()
	isSaved := b.Checkpoint.On() || p.Asked.Checkpoint != core.ModeRequire
	return b.Root == wanted.Root && isSaved && isSubset(b.Opened, wanted.Opened) && isSubset(wanted.Closed, b.Closed)
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(choice string) bool { return !slices.Contains(whole, choice) })
}

// WithAdditions returns e with the variables that the bindings and presets set or take away.
func (p Plan) WithAdditions(e environ.Env) environ.Env {
	for _, addition := range p.Additions {
		if addition.Variable != "" {
			e.SetAll(addition.Variable)
		} else if addition.Unset != "" {
			e.Unset(addition.Unset)
		}
	}
	return e
}
