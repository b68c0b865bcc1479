package explain

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
)

// A screenful or two; events carry every group.
const (
	maxFixes      = 30
	maxRowsPerFix = 10
)

// A Report holds groups in the order in which they first happened.
type Report struct {
	Groups   []Group
	Overflow int // refusals that came after the limit on groups
}

// Total counts every refusal.
func (r Report) Total() int {
	total := r.Overflow
	for _, g := range r.Groups {
		total += g.Count
	}
	return total
}

// Print lists the groups, each set of them followed by the fix that they share.
// It reports whether it left any out.
func (r Report) Print(w io.Writer, colour term.Palette) (cut bool) {
	var fixes []ralphint.Fix
	rows := map[ralphint.Fix][]Group{}
	hidden := r.Overflow
	for _, g := range shareGrants(r.Groups) {
		if rows[g.Fix] == nil && len(fixes) < maxFixes {
			fixes = append(fixes, g.Fix)
		} else if rows[g.Fix] == nil || len(rows[g.Fix]) == maxRowsPerFix {
			hidden += g.Count
			continue
		}
		rows[g.Fix] = append(rows[g.Fix], g)
	}
	var out strings.Builder
	for _, fix := range fixes {
		for _, g := range rows[fix] {
			path := "(unknown path)"
			if g.Path != "" {
				path = term.Quote(g.Path)
			}
			fmt.Fprintf(&out, "  %-8s %s  (%s, %s)\n", g.Op, path, term.Quote(g.Process), term.Count(g.Count, "time"))
		}
		fmt.Fprintf(&out, "    %s\n", describe(fix, colour))
	}
	if hidden > 0 {
		fmt.Fprintf(&out, "  and %d more\n", hidden)
	}
	_, _ = io.WriteString(w, out.String())
	return hidden > 0
}

// shareGrants gives each group the widest proposed grant that covers its own,
// so that a recursive change gets one fix. A fix with a note stays as it is.
func shareGrants(groups []Group) []Group {
	proposed := map[ralphint.Fix]bool{}
	for _, g := range groups {
		proposed[g.Fix] = true
	}
	groups = slices.Clone(groups)
	for i, g := range groups {
		for dir := g.Fix.Grant; g.Fix.Note == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if fix := (ralphint.Fix{Grant: dir}); dir != "" && proposed[fix] {
				groups[i].Fix = fix
			}
		}
	}
	return groups
}

func describe(fix ralphint.Fix, colour term.Palette) string {
	var text string
	switch {
	case fix.Preset != "":
		text = "to allow: " + colour.Good("--with "+string(fix.Preset))
	case fix.Grant != "":
		text = "to allow: " + colour.Good("--write "+term.Quote(fix.Grant))
	default:
		text = colour.Warn("no grant can help")
	}
	if fix.Note != "" {
		text += " (" + fix.Note + ")"
	}
	return text
}

// Record sends o.Events one event for each group, and one for the overflow.
func (r Report) Record(o ralphint.Options) error {
	var payloads []ralphint.Payload
	for _, g := range r.Groups {
		payloads = append(payloads, ralphint.Payload{Op: g.Op, Path: g.Path, Process: g.Process, Count: g.Count, Fix: g.Fix})
	}
	if r.Overflow > 0 {
		payloads = append(payloads, ralphint.Payload{Count: r.Overflow, Reason: fmt.Sprintf("beyond the first %d groups", maxGroups)})
	}
	for _, payload := range payloads {
		payload.Provider = o.Binding.Name
		if err := o.Events(ralphint.NewEvent(ralphint.EventWriteRefused, o.Scope, payload)); err != nil {
			return err
		}
	}
	return nil
}
