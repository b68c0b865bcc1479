package policyview

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/term"
)

var featureTitles = map[core.Feature]string{
	core.FeatureNamespaces:     "Namespaces",
	core.FeaturePrivateTemp:    "Private /tmp",
	core.FeatureProtect:        "Protected paths",
	core.FeatureHide:           "Hidden paths",
	core.FeatureIsolateSignals: "Isolated signals",
	core.FeatureIsolateSockets: "Isolated sockets",

	core.FeatureIsolateAbstractSockets: "Isolated abstract sockets",
	core.FeatureCoverSockets:           "Known sockets covered",
}

var busStates = map[string]string{
	"filtered": "the keyring and notifications, through xdg-dbus-proxy",
	"closed":   "closed; install xdg-dbus-proxy for the keyring and notifications",
}

// Print writes the table of grants, and then a line for each other fact.
func (v View) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WRITABLE\tKIND\tFROM\tWHY")
	for _, g := range v.Grants {
		if g.Missing {
			g.Reason += "; a run creates it"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", term.Quote(g.Path), g.Kind, g.Origin, term.Escape(g.Reason))
	}
	for _, line := range v.lines() {
		fmt.Fprintln(table, term.Escape(line))
	}
	return table.Flush()
}

func (v View) lines() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, dir := range v.Directories {
		add("Created if missing, but not writable: %s", term.Quote(dir))
	}
	for _, gap := range v.AcceptedGaps {
		add("Accepted gap: %s", gap)
	}
	for _, feature := range v.Features {
		title := cmp.Or(featureTitles[feature.Name], string(feature.Name))
		if feature.Enforced {
			add("%s: yes", title)
		} else {
			add("%s: no (%s)", title, feature.Cause)
		}
	}
	if v.GuardCause != "" {
		add("The guard runs too: %s", v.GuardCause)
	}
	for _, p := range v.Protected {
		add("Read-only: %s (%s)", term.Quote(p.Path), p.Reason)
	}
	for _, p := range v.Hidden {
		add("Hidden: %s (%s)", term.Quote(p.Path), p.Reason)
	}
	for _, socket := range v.Sockets {
		add("Reachable socket: %s", term.Quote(socket))
	}
	if v.SessionBus != "" {
		add("Session bus: %s", busStates[v.SessionBus])
	}
	for _, addition := range v.Additions {
		if addition.Argument != "" {
			add("Added argument: %s (%s)", term.Quote(addition.Argument), addition.Reason)
		} else if addition.Unset != "" {
			add("Removed variable: %s (%s)", addition.Unset, addition.Reason)
		} else {
			add("Added variable: %s (%s)", addition.Variable, addition.Reason)
		}
	}
	if v.Checkpoint.On() {
		add("Checkpoint: %s", v.Checkpoint)
	}
	if v.EndSurvivors {
		add("Processes that the command leaves running are ended")
	}
	return lines
}
