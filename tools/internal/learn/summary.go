package learn

import (
	"os"
	"slices"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/explain"
)

// listRefused lists the last run's refusals by why they have no grant.
func (s *session) listRefused(all advice.Summary) {
	declined, needless, rest := advice.Summary{}, advice.Summary{}, advice.Summary{Overflow: all.Overflow}
	for _, g := range all.Groups {
		part, holds := &rest, func(dir string) bool { return fspath.Within(dir, g.Path) }
		if slices.ContainsFunc(s.declined, holds) {
			part = &declined
		} else if slices.ContainsFunc(s.accepted, holds) {
			part = &needless
		}
		part.Groups = append(part.Groups, g)
	}
	list := func(why string, r advice.Summary) {
		if r.Total() > 0 {
			term.Say("%s, and still refused: %s", why, term.Count(r.Total(), "change"))
			explain.Print(os.Stderr, r, false, term.PaletteFor(os.Stderr))
		}
	}
	list("declined", declined)
	list("not needed", needless)
	list("not proposed", rest)
}

// reportNoGrant warns that exit status 0 may hide a need.
func (s *session) reportNoGrant(last outcome) {
	term.Say("the command succeeded without any new grant, with %s refused", term.Count(last.Total(), "change"))
	for _, l := range last.leads.own {
		term.Say("it exits 0 although it cannot write its own %s; if it should keep state there, "+
			"add that to its write_paths, or learn from a command that fails without it", s.show(l.dir))
	}
}
