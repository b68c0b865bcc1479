// Package undo puts back what a run changed, and nothing else.
//
// It compares three snapshots: before the run, after it, and now. An entry is
// put back if the run changed it and nobody has since. Two things refine that rule.
// Files that belong together form a group, which goes back whole or not at all. And
// in a repository, history stays, and git itself moves the refs.
//
// Making a plan touches nothing; [Plan.Apply] carries it out.
package undo

import (
	"cmp"
	"slices"
	"sync"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/inuse"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A Request says what to undo.
type Request struct {
	change.Scope
	RunID              string
	Before, After, Now snapshot.Entry
	// Paths, if there are any, limit the undo to them and their groups. They are absolute.
	Paths []string
	// Force puts back a file that the run changed even if it has changed since, or
	// is too large to be saved first.
	Force bool
	// Contested has the paths and refs that another run may have changed instead, with its id.
	Contested map[string]string
	// Interrupted are the paths that go back only to how somebody else left them during the run.
	Interrupted []string
	// Resuming is set if the last undo of this run did not finish. What that
	// left half done must not be taken for somebody's later change.
	Resuming bool
	// Rebuilding is set if the checkout is gone. All that is missing is then put
	// back, whoever removed it.
	Rebuilding bool
}

// A Verb says what an action does.
type Verb string

// The verbs.
const (
	Restore Verb = "restore"
	Remove  Verb = "remove"
)

// An Action is one line of a plan.
type Action struct {
	Verb  Verb
	Path  string
	IsDir bool
	Note  string
}

// A Left is a change that the plan does not undo. Ref is set if it is a ref's,
// and Path is then its git directory.
type Left struct {
	Path string
	Ref  change.Ref
	Why  string
	// Forcible is set if [Request.Force] would put it back.
	Forcible bool
}

const changedLater = "changed since"

// A Plan is what an undo will do.
type Plan struct {
	Actions []Action
	// Refs go from their present value, Old, to the one they get, New.
	Refs []change.Ref
	Left []Left
	// IsEmpty is set if there is nothing to do.
	IsEmpty bool

	areas   []*node
	groups  []*group
	updates []refUpdate
	reader  *gitstate.Reader
	runID   string
}

// tempPrefix is the same for each undo of a run, so that a second try finds what the first left.
func (p *Plan) tempPrefix() string { return ".contain-undo-" + p.runID + "-" }

// A node turns one entry from what it is into what it should be. A directory
// that is only on the way to others has want equal to have.
type node struct {
	path       string
	want, have snapshot.Entry
	children   []*node
	text       []byte // if set, the file's contents, which are in no snapshot
	keepsTime  bool   // the file gets its old time back even though its contents change
	group      *group
	staged     string // the temporary name of the new entry
	failed     bool
}

// A spot is one path in the three snapshots.
type spot struct {
	path               string
	before, after, now snapshot.Entry
}

func (at spot) change() change.File {
	return change.File{Path: at.path, Before: at.before, After: at.after}
}

type planner struct {
	Request
	judge  *change.Judge
	reader *gitstate.Reader
	plan   *Plan
	users  func() *inuse.Users
	saved  *savedFiles // made when it is first needed

	// What the survey has found out.
	selected []string // Paths, with all that belongs to them
	rules    map[string]rule
	repos    map[string]*repo
	removed  map[string]bool // the refs that git is to delete, as paths
}

// Make works out a plan.
func Make(r *gitstate.Reader, request Request) (*Plan, error) {
	p := &planner{
		Request: request, reader: r, judge: change.NewJudge(r, request.Scope, request.Before, request.After),
		plan: &Plan{reader: r, runID: request.RunID}, users: sync.OnceValue(inuse.Look),
		selected: slices.Clone(request.Paths), rules: map[string]rule{}, repos: map[string]*repo{}, removed: map[string]bool{},
	}
	top := spot{before: request.Before, after: request.After, now: request.Now}
	p.survey(nil, top)
	p.plan.areas, _ = p.children(zone{}, top)
	p.plan.IsEmpty = len(p.plan.areas) == 0 && len(p.plan.updates) == 0
	for _, path := range p.Interrupted {
		if p.isCovered(path) {
			p.leave(Left{Path: path, Why: "somebody else changed it between two steps, so it goes back only to their version"})
		}
	}
	return p.plan, cmp.Or(r.Err(), r.GitErr)
}

// at returns the three states of an absolute path.
func (p *planner) at(path string) spot {
	return spot{path, p.reader.At(p.Before, path), p.reader.At(p.After, path), p.reader.At(p.Now, path)}
}

// below returns the three states of a relative path.
func (p *planner) below(dir spot, name string) spot {
	return spot{dir.path + "/" + name, p.reader.Find(dir.before, name), p.reader.Find(dir.after, name), p.reader.Find(dir.now, name)}
}

// entries returns the spots in a directory that are not alike in all three snapshots.
func (p *planner) entries(dir spot) (spots []spot) {
	for name, states := range p.reader.Zip(dir.before, dir.after, dir.now) {
		if !snapshot.Identical(states[0], states[2]) || !snapshot.Identical(states[0], states[1]) {
			spots = append(spots, spot{snapshot.Join(dir.path, name), states[0], states[1], states[2]})
		}
	}
	return spots
}

// isSelected reports whether the undo covers path and all below it.
func (p *planner) isSelected(path string) bool {
	return len(p.Paths) == 0 || slices.ContainsFunc(p.selected, func(chosen string) bool { return fspath.Within(chosen, path) })
}

// isCovered reports whether the undo covers path, or something below it.
func (p *planner) isCovered(path string) bool {
	return p.isSelected(path) || slices.ContainsFunc(p.selected, func(chosen string) bool { return fspath.Within(path, chosen) })
}

// isNamed reports whether the user asked for this very path.
func (p *planner) isNamed(path string) bool { return slices.Contains(p.Paths, path) }

// contest says why a path that another run may have changed is left, or returns "".
func (p *planner) contest(path string) string {
	if other := p.Contested[path]; other != "" && !p.Force {
		return "run " + other + " was at work here too, and may have made this change"
	}
	return ""
}

func (p *planner) leave(left Left) { p.plan.Left = append(p.plan.Left, left) }
