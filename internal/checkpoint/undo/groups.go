package undo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/inuse"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/term"
)

// A rule is what the survey has decided for a path, and all below it.
type rule struct {
	stays bool
	// group is set if the path goes back exactly, whatever has happened since.
	group *group
	// These go into the [zone].
	history, refills bool
	unlisted         *int
	// summary gives this directory a line for the unlisted changes in it.
	summary *summary
}

type summary struct {
	changes *int
	program string
	isWhole bool
}

func (s summary) note() string {
	if s.isWhole {
		return "a " + s.program + " directory"
	}
	return term.Count(*s.changes, "change") + " to " + s.program + "'s own records"
}

func (p *planner) decide(path string, change func(*rule)) {
	rule := p.rules[path]
	change(&rule)
	p.rules[path] = rule
}

func (p *planner) hold(paths ...string) {
	for _, path := range paths {
		p.decide(path, func(r *rule) { r.stays = true })
	}
}

// survey finds the repositories and groups in a directory that the run changed. They
// are decided first, since each may have a say about paths outside itself.
func (p *planner) survey(outer *repo, dir spot) {
	databases := map[string]bool{}
	for _, at := range p.entries(dir) {
		if snapshot.Identical(at.before, at.after) && !p.Rebuilding {
			continue
		}
		if at.before.IsDir() || at.after.IsDir() {
			p.surveyDirectory(outer, at)
		} else if dir.path != "" {
			name := path.Base(at.path)
			databases[cmp.Or(catalog.DatabaseOf(name), name)] = true
		}
	}
	if len(databases) > 0 {
		p.surveyDatabases(dir, databases)
	}
}

func (p *planner) surveyDirectory(outer *repo, at spot) {
	what := ""
	for _, state := range []snapshot.Entry{at.before, at.after, at.now} {
		entries := p.reader.List(state)
		what = cmp.Or(what, catalog.DataDirectoryWith(func(name string) bool { return snapshot.Named(entries, name).Exists() }))
	}
	if what != "" {
		p.decideGroup(what, at)
		return
	}
	if !p.IsState(at.path) {
		outer = cmp.Or(p.surveyGit(outer, at), outer)
		p.surveyJujutsu(at)
	}
	if !p.rules[at.path].stays {
		p.survey(outer, at)
	}
}

// surveyDatabases decides those of a directory's changed files that have a journal in any state.
func (p *planner) surveyDatabases(dir spot, changed map[string]bool) {
	listings := [3][]snapshot.Entry{p.reader.List(dir.before), p.reader.List(dir.after), p.reader.List(dir.now)}
	for _, database := range slices.Sorted(maps.Keys(changed)) {
		var members []spot
		for _, name := range catalog.WithJournals(database) {
			members = append(members, spot{dir.path + "/" + name, snapshot.Named(listings[0], name), snapshot.Named(listings[1], name), snapshot.Named(listings[2], name)})
		}
		if isEverFile(members[0]) && slices.ContainsFunc(members[1:], isEverFile) {
			p.decideGroup("a database", members...)
		} else if at := members[0]; at.before.IsFile() && !at.now.Exists() && p.users().Writer(at.path) != "" {
			p.decideGroup("a file", at) // its writer would lay a journal beside the old one
		}
	}
}

func isEverFile(at spot) bool {
	return slices.Contains([]nofollow.Type{at.before.Type, at.after.Type, at.now.Type}, nofollow.Regular)
}

// A group is paths that go back together, or not at all.
type group struct {
	what    string // as in "a database"
	members []spot
	dropped bool // it came into use while the undo was at work
}

// decideGroup reports whether the members go back. The first gives the group its name.
func (p *planner) decideGroup(what string, members ...spot) (goesBack bool) {
	g := &group{what: what, members: members}
	var paths []string
	var isTouched, isCovered, differs bool
	for _, at := range members {
		paths = append(paths, at.path)
		isTouched = isTouched || p.dataDiffers(at.path, at.before, at.after) || (p.Rebuilding && !at.now.Exists())
		differs = differs || p.dataDiffers(at.path, at.before, at.now)
		isCovered = isCovered || p.isCovered(at.path)
	}
	if !isTouched || !isCovered || !differs || p.isRoutine(zone{}, members[0]) {
		p.hold(paths...)
		return false
	}
	if why, forcible := p.groupObstacle(g); why != "" && (!forcible || !p.Force) {
		p.leave(Left{Path: paths[0], Why: what + ", and " + why, Forcible: forcible})
		p.hold(paths...)
		return false
	}
	p.selected, p.plan.groups = append(p.selected, paths...), append(p.plan.groups, g)
	for _, path := range paths {
		p.decide(path, func(r *rule) { r.group = g })
	}
	return true
}

// dataDiffers looks past the journals that a mere reader of a database makes.
func (p *planner) dataDiffers(path string, a, b snapshot.Entry) bool {
	isEmptyJournal := catalog.DatabaseOf(path) != "" && a.Size == 0 && b.Size == 0 && !a.IsDir() && !b.IsDir()
	return !isEmptyJournal && !strings.HasSuffix(path, catalog.SharedMemorySuffix) && p.reader.Differ(a, b)
}

func (p *planner) groupObstacle(g *group) (why string, forcible bool) {
	if user := p.plan.userOf(g, p.users()); user != "" {
		return user + " is using it", false
	}
	var isUnsettled, isChanged, exists bool
	contest := ""
	for _, at := range g.members {
		for _, state := range []snapshot.Entry{at.before, at.now} {
			p.reader.Walk(at.path, state, func(path string, e snapshot.Entry) bool {
				contest = cmp.Or(contest, p.contest(path))
				if e.Unsaved != snapshot.Saved {
					why = "not all of it could be saved (" + e.Unsaved.String() + ")"
				}
				return true
			})
		}
		isUnsettled, exists = isUnsettled || at.before.Has(snapshot.Unsettled), exists || at.now.Exists()
		isChanged = isChanged || p.changedSince(at)
	}
	switch {
	case why != "":
		return why, false
	case isUnsettled && exists:
		return "it was being written all the while it was saved", false
	case isChanged:
		return "it has " + changedLater, true
	}
	return contest, true
}

// userOf describes a process that is using a group, or returns "".
func (p *Plan) userOf(g *group, users *inuse.Users) (user string) {
	for _, at := range g.members {
		if at.before.IsDir() || at.now.IsDir() {
			user = cmp.Or(user, users.Within(at.path))
		}
		user = cmp.Or(user, users.Writer(at.path))
		p.reader.Walk(at.path, at.now, func(path string, e snapshot.Entry) bool {
			if user == "" && e.IsFile() {
				user = users.Writer(path)
			}
			return user == ""
		})
	}
	return user
}

// changedSince reports whether anything at a spot is neither as the run found it nor
// as it left it, other than by an undo.
func (p *planner) changedSince(at spot) bool {
	isUndos := strings.HasPrefix(path.Base(at.path), p.plan.tempPrefix()) || (!at.now.Exists() && (p.Resuming || p.Rebuilding))
	if isUndos || at.now.RefillsItself() || !p.dataDiffers(at.path, at.after, at.now) || !p.dataDiffers(at.path, at.before, at.now) {
		return false
	}
	isOldDirectory := at.now.IsDir() && (at.before.IsDir() || at.after.IsDir())
	return !isOldDirectory || slices.ContainsFunc(p.entries(at), p.changedSince)
}
