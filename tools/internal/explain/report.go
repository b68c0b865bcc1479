// Package explain reports a run's refusals with their fixes.
package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// A screenful or two; events carry every group.
const (
	maxFixes      = 30
	maxRowsPerFix = 10
)

// A section is the groups that share one fix.
type section struct {
	fix  advice.Fix
	rows []advice.Group
	last int // of its latest refusal
}

// Print lists the groups, each set of them followed by the fix that they share.
// It reports whether it left any out.
//
// latestFirst leads with the likely cause of a failure: a program usually stops at
// the refusal that it cannot do without.
func Print(w io.Writer, r advice.Summary, latestFirst bool, colour term.Palette) (cut bool) {
	var harmless, others []advice.Group
	for _, g := range r.Groups {
		if g.Fix.Harmless {
			harmless = append(harmless, g)
		} else {
			others = append(others, g)
		}
	}
	all := sections(shareGrants(others))
	if latestFirst {
		slices.SortStableFunc(all, func(a, b section) int { return cmp.Compare(b.last, a.last) })
	}
	var out strings.Builder
	hidden := r.Overflow
	for i, s := range all {
		shown := min(len(s.rows), maxRowsPerFix)
		if i >= maxFixes {
			shown = 0
		}
		hidden += advice.Summary{Groups: s.rows[shown:]}.Total()
		printSection(&out, s.rows[:shown], describe(s.fix, colour))
	}
	if hidden > 0 {
		fmt.Fprintf(&out, "  and %d more\n", hidden)
	}
	printHarmless(&out, harmless)
	_, _ = io.WriteString(w, out.String())
	return hidden > 0
}

// Fixes returns the fixes that [Print] shows, without those of harmless refusals.
func Fixes(r advice.Summary) (fixes []advice.Fix) {
	groups := slices.DeleteFunc(slices.Clone(r.Groups), func(g advice.Group) bool { return g.Fix.Harmless })
	all := sections(shareGrants(groups))
	slices.SortStableFunc(all, func(a, b section) int { return cmp.Compare(b.last, a.last) })
	for _, s := range all[:min(len(all), maxFixes)] {
		fixes = append(fixes, s.fix)
	}
	return fixes
}

func sections(groups []advice.Group) (all []section) {
	index := map[advice.Fix]int{}
	for _, g := range groups {
		if _, known := index[g.Fix]; !known {
			index[g.Fix], all = len(all), append(all, section{fix: g.Fix})
		}
		s := &all[index[g.Fix]]
		s.rows, s.last = append(s.rows, g), max(s.last, g.Last)
	}
	return all
}

func printSection(out *strings.Builder, rows []advice.Group, fix string) {
	for _, g := range rows {
		path := "(unknown path)"
		if g.Path != "" {
			path = term.Quote(g.Path)
		}
		fmt.Fprintf(out, "  %-8s %s  (%s, %s)\n", g.Op, path, term.Quote(g.Process), term.Count(g.Count, "time"))
	}
	if len(rows) > 0 {
		fmt.Fprintf(out, "    %s\n", fix)
	}
}

func printHarmless(out *strings.Builder, groups []advice.Group) {
	const maxPrograms = 5
	var programs []string
	for _, g := range groups {
		if name := term.Quote(g.Process); !slices.Contains(programs, name) && len(programs) < maxPrograms {
			programs = append(programs, name)
		}
	}
	if len(groups) > 0 {
		fmt.Fprintf(out, "  harmless: %d that these programs are known to work without: %s\n",
			advice.Summary{Groups: groups}.Total(), strings.Join(programs, ", "))
	}
}

// shareGrants gives each group the widest proposed grant that covers its own,
// so that a recursive change gets one fix. A fix with a note stays as it is.
func shareGrants(groups []advice.Group) []advice.Group {
	isPlainGrant := func(fix advice.Fix) bool { return fix.Grant != "" && fix.Note == "" }
	proposed := map[string]advice.Fix{}
	for _, g := range groups {
		if isPlainGrant(g.Fix) {
			proposed[g.Fix.Grant] = g.Fix
		}
	}
	groups = slices.Clone(groups)
	for i, g := range groups {
		if !isPlainGrant(g.Fix) {
			continue
		}
		for dir := range fspath.Upward(g.Fix.Grant) {
			if wider, found := proposed[dir]; found {
				groups[i].Fix = wider
			}
		}
	}
	return groups
}

func describe(fix advice.Fix, colour term.Palette) string {
	text := colour.Warn("no grant can help")
	if flag := fix.Flag(); flag != "" {
		text = "to allow: " + colour.Good(flag)
	}
	if fix.Note != "" {
		text += " (" + term.Escape(fix.Note) + ")"
	}
	if fix.Variable != "" {
		text += "; or set " + colour.Good(fix.Variable) + " to a writable directory"
	}
	return text
}
