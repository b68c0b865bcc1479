package learn

import (
	"context"
	"os"
	"slices"

	"github.com/contain/contain/internal/term"
)

// extend adds to n what the leads call for, and reports whether it added anything.
func (s *session) extend(ctx context.Context, n *needs, found leads) bool {
	added := false
	for _, l := range found.shared {
		// A refused mkdir of ~/.local hides what was wanted beneath it.
		if !slices.Contains(n.create, l.dir) {
			term.Say("creating %s, without a grant", s.show(l.dir))
			n.create, added = append(n.create, l.dir), true
		}
	}
	// Another application's directory is the last resort.
	return s.propose(ctx, n, found.own) || added || s.propose(ctx, n, found.others)
}

func (s *session) propose(ctx context.Context, n *needs, found []lead) (added bool) {
	for _, l := range found {
		if slices.Contains(slices.Concat(s.base.write, s.accepted, s.declined), l.dir) || ctx.Err() != nil {
			continue
		}
		if !s.consent(ctx, l) {
			s.declined = append(s.declined, l.dir)
			continue
		}
		if _, err := os.Lstat(l.dir); err == nil && !slices.Contains(s.made, l.dir) {
			s.before[l.dir] = takeSnapshot(l.dir)
		}
		n.write, s.accepted, added = append(n.write, l.dir), append(s.accepted, l.dir), true
	}
	return added
}

func (s *session) consent(ctx context.Context, l lead) bool {
	question := "allow changes in " + s.show(l.dir) + "?"
	if l.link != "" {
		question = s.show(l.link) + " is a symlink to " + s.show(l.dir) + "; " + question
	}
	switch {
	case s.Ask != nil:
		return s.Ask(ctx, question)
	case l.link != "": // it may lead anywhere, so a person has to look
		term.Say("%s no (--yes accepts no symlink; drop it to be asked)", question)
		return false
	}
	term.Say("%s yes (--yes)", question)
	return true
}
