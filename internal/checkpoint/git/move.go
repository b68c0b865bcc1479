package git

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
)

// A Repository is a git directory whose refs are to be moved.
type Repository struct {
	Format
	Dir    string // has HEAD
	Common string // has the objects
	Owner  fspath.Owner
}

// A Move takes a ref from one value to another. A missing ref has the value "".
type Move struct{ Name, From, To string }

// An Update is a change to the refs of one git directory.
type Update struct {
	Moves []Move
	// The list of stashes goes from one state to the other.
	StashesFrom, StashesTo []string
}

// IsEmpty reports whether the update changes nothing.
func (u Update) IsEmpty() bool { return len(u.Moves) == 0 && slices.Equal(u.StashesFrom, u.StashesTo) }

// Update moves refs, each only if it still has the value that it is to leave. The
// reason goes into their logs.
func (g *Git) Update(repo Repository, u Update, reason string) error {
	s, err := g.newStandIn(Copy{Format: repo.Format, Objects: repo.Common + "/objects"})
	if err != nil {
		return err
	}
	defer s.remove()
	// Git takes settings and hooks from GIT_COMMON_DIR, but finds refs through GIT_DIR.
	s.env = append(s.env, "GIT_DIR="+repo.Dir, "GIT_COMMON_DIR="+s.dir)
	s.writable = []core.Grant{{Path: repo.Common}}
	if os.Geteuid() == 0 && repo.Owner.UID != 0 {
		s.owner = &repo.Owner // or the owner could not move these refs again
		err = os.Chown(s.dir, repo.Owner.UID, repo.Owner.GID)
	}
	if err == nil {
		err = s.move(u.Moves, reason)
	}
	if err == nil && !slices.Equal(u.StashesFrom, u.StashesTo) {
		err = s.restash(u.StashesFrom, u.StashesTo)
	}
	return err
}

func (s *standIn) move(moves []Move, reason string) error {
	var heads, deletions, others []string
	var symbolic []Move
	for _, m := range moves {
		// Only the newest gits can check the old value of a symbolic ref.
		from := " " + cmp.Or(m.From, `""`)
		if strings.HasPrefix(m.From, Symbolic) {
			from = ""
		}
		switch {
		case strings.HasPrefix(m.To, Symbolic):
			symbolic = append(symbolic, m)
		case m.To == "":
			deletions = append(deletions, "delete "+m.Name+from)
		case m.Name == "HEAD":
			heads = append(heads, "update HEAD "+m.To+from)
		default:
			others = append(others, "update "+m.Name+" "+m.To+from)
		}
	}
	// One ref's name may be another's directory, and HEAD cannot move together with its branch.
	for _, commands := range [][]string{heads, deletions, others} {
		if len(commands) == 0 {
			continue
		}
		input := "start\n" + strings.Join(commands, "\n") + "\ncommit\n"
		_, err := s.run([]byte(input), "update-ref", "--no-deref", "-m", reason, "--stdin")
		if err != nil {
			return err
		}
	}
	for _, m := range symbolic {
		_, err := s.run(nil, "symbolic-ref", "-m", reason, m.Name, strings.TrimPrefix(m.To, Symbolic))
		if err != nil {
			return err
		}
	}
	return nil
}

// restash drops the stashes above those that both lists begin with, and stores the rest.
func (s *standIn) restash(from, to []string) error {
	if !slices.Equal(s.stashes(), from) {
		return fmt.Errorf("%w: the list of stashes changed meanwhile", ErrFailed)
	}
	kept := 0
	for kept < min(len(from), len(to)) && from[kept] == to[kept] {
		kept++
	}
	var err error
	if kept == 0 {
		_, err = s.run(nil, "update-ref", "-d", Stash)
	} else if kept < len(from) {
		tops := slices.Repeat([]string{Stash + "@{0}"}, len(from)-kept)
		_, err = s.run(nil, append([]string{"reflog", "delete", "--updateref", "--rewrite"}, tops...)...)
	}
	for _, id := range to[kept:] {
		if err == nil {
			subject, _ := s.run(nil, "log", "-1", "--format=%s", id) // git gives none if a parent is missing
			_, err = s.run(nil, "update-ref", "--create-reflog", "-m", cmp.Or(strings.TrimSpace(subject), "stash"), Stash, id)
		}
	}
	return err
}
