// Package doctor finds out what holds on this machine and for one checkout.
package doctor

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/shim"
)

// A Report is the output of doctor --json.
type Report struct {
	Version   int    `json:"version"`
	Contained bool   `json:"contained"`         // whether a run asks for containment
	Refusal   string `json:"refusal,omitempty"` // why a run would be refused
	Failure   string `json:"failure,omitempty"` // why the trials do not prove the boundary

	Backend string  `json:"backend"`
	ABI     int     `json:"abi"`
	Guard   bool    `json:"guard"`
	Gaps    []Gap   `json:"gaps,omitempty"`
	Trials  []Trial `json:"trials,omitempty"`

	Features   []Feature `json:"features,omitempty"`
	GuardCause string    `json:"guard_cause,omitempty"` // why the run has the guard as well as namespaces
	Daemons    []Daemon  `json:"daemons,omitempty"`

	Agents []shim.Agent `json:"agents,omitempty"` // those that are installed

	Root          string   `json:"root"`
	HardLinks     []string `json:"hard_links,omitempty"` // the first few
	HardLinkCount int      `json:"hard_link_count"`
	Warnings      []string `json:"warnings,omitempty"`

	command    string // the one that the flags stand for, if not contain run
	scanned    bool
	run        core.Support // what the run that the flags describe would get
	namespaces bool         // whether it asks for them
}

// A Gap is open on this machine.
type Gap struct {
	Name     core.Gap `json:"name"`
	Accepted bool     `json:"accepted"`
	Fix      string   `json:"fix"`
}

// A Trial is one kind of change, tried under a policy.
type Trial struct {
	Op      core.Op `json:"op"`
	Inside  Result  `json:"inside"`
	Outside Result  `json:"outside"`
}

// A Result is how an attempt ended.
type Result string

const (
	allowed  Result = "allowed"
	refused  Result = "refused"
	notTried Result = "not_tried" // it fails even without a boundary
)

// Print writes the report for people, less its Refusal and Failure.
func (r Report) Print(w io.Writer, colour term.Palette) error {
	var out strings.Builder
	row := func(label, text string) { fmt.Fprintf(&out, "%-11s %s\n", label, text) }
	backend := cmp.Or(r.Backend, colour.Bad("none"))
	if r.ABI > 0 {
		guard := "off"
		if r.Guard {
			guard = "on"
		}
		backend += fmt.Sprintf(", ABI %d, seccomp guard %s", r.ABI, guard)
	}
	row("backend", backend)
	for _, gap := range r.Gaps {
		state := colour.Bad("open")
		if gap.Accepted {
			state = colour.Warn("open, accepted")
		}
		row("gap", fmt.Sprintf("%s (%s): %s", gap.Name, state, gap.Fix))
	}
	if len(r.Trials) > 0 {
		if len(r.Gaps) == 0 {
			row("gaps", colour.Good("none"))
		}
		out.WriteString("\nCHANGE      INSIDE     OUTSIDE\n")
		for _, t := range r.Trials {
			row(string(t.Op), paint(t.Inside, allowed, colour)+strings.Repeat(" ", 11-len(t.Inside))+paint(t.Outside, refused, colour))
		}
	}
	out.WriteString("\n")
	r.printFeatures(&out, colour)
	row("root", term.Quote(r.Root))
	if r.HardLinkCount > 0 {
		row("hard links", colour.Warn(term.Count(r.HardLinkCount, "file"))+" also named outside the root; the next run replaces each by a copy")
		for _, path := range r.HardLinks {
			row("", term.Quote(path))
		}
		if more := r.HardLinkCount - len(r.HardLinks); more > 0 {
			row("", fmt.Sprintf("and %d more", more))
		}
	} else if r.scanned {
		row("hard links", colour.Good("none")+" to outside files")
	}
	for _, agent := range r.Agents {
		state := colour.Good("covered")
		if !agent.Covered {
			state = colour.Warn("not covered") + ": " + agent.Fix
		}
		row("agent", fmt.Sprintf("%s at %s: %s", agent.Name, term.Quote(agent.Program), state))
	}
	for _, daemon := range r.Daemons {
		row("daemon", daemon.describe(colour))
	}
	for _, warning := range r.Warnings {
		row("warning", colour.Warn(term.Escape(warning)))
	}
	if r.Contained && r.Refusal == "" && r.Failure == "" {
		out.WriteString("\n" + colour.Good(cmp.Or(r.command, "contain run")+" works here.") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Report) printFeatures(out io.Writer, colour term.Palette) {
	for _, feature := range r.Features {
		state := "available"
		switch {
		case !feature.Available:
			state = colour.Warn("not available") + ": " + term.Escape(feature.Cause)
		case feature.Used && feature.Name == core.FeatureNamespaces && r.GuardCause != "":
			state = colour.Good("in use") + ", with the guard too, because " + term.Escape(r.GuardCause)
		case feature.Used:
			state = colour.Good("in use")
		}
		fmt.Fprintf(out, "%-16s %s\n", feature.Name, state)
	}
	if len(r.Features) > 0 {
		fmt.Fprintln(out)
	}
}

func (d Daemon) describe(colour term.Palette) string {
	state := colour.Warn("a command can reach it") + ", and it runs unconfined; stop it, or close it with --isolate-sockets"
	switch {
	case !d.Reachable:
		state = colour.Good("out of a command's reach")
	case !d.Listening:
		state = "nothing seems to listen there"
	}
	return fmt.Sprintf("%s at %s: %s", d.Provider, term.Quote(d.Socket), state)
}

func paint(result, wanted Result, colour term.Palette) string {
	switch result {
	case wanted:
		return colour.Good(string(result))
	case notTried:
		return colour.Warn("not tried")
	}
	return colour.Bad(string(result))
}
