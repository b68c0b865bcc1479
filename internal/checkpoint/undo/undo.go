// Package undo puts back what a run changed, and nothing else.
//
// It compares three snapshots: before the run, after it, and now. An entry is
// put back if the run changed it and nobody has since. Making a plan touches
// nothing; [Plan.Apply] carries it out.
package undo

import (
	"slices"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A Request says what to undo.
type Request struct {
	change.Scope
	RunID              string
	Before, After, Now snapshot.Entry
	// Paths, if there are any, limit the undo to them. They are absolute.
	Paths []string
	// Force puts back a file that the run changed even if it has changed since.
	Force bool
	// Resuming is set if the last undo of this run did not finish. What that
	// left half done must not be taken for somebody's later change.
	Resuming bool
	// Rebuilding is set if the checkout is gone. All that is missing is then put
	// back, whoever removed it.
	Rebuilding bool
}

// An Action is what a step does.
type Action string

// The actions.
const (
	Restore Action = "restore"
	Remove  Action = "remove"
)

// A Step is one line of a plan.
type Step struct {
	Action Action
	Path   string
	IsDir  bool
	Note   string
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

// The reasons for leaving something alone.
const (
	changedLater = "changed after the run"
	isShared     = "other worktrees share it, and one may have changed it"
)

// A Plan is what an undo will do.
type Plan struct {
	Steps []Step
	// Refs go from their present value, Old, to the one they get, New.
	Refs []change.Ref
	Left []Left

	areas    []*node
	updates  []refUpdate
	packs    *pack.Set
	tempName string
}

// IsEmpty reports whether there is nothing to do.
func (p *Plan) IsEmpty() bool { return len(p.areas) == 0 && len(p.updates) == 0 }

// A node turns one entry from what it is into what it should be. A directory
// that is only on the way to others has want equal to have.
type node struct {
	path       string
	want, have snapshot.Entry
	children   []*node
}

// A spot is one path in the three snapshots.
type spot struct {
	path               string
	before, after, now snapshot.Entry
}

type planner struct {
	Request
	reader *snapshot.Reader
	plan   *Plan
	saved  *savedFiles // made when it is first needed
}

// Make works out a plan.
func Make(r *snapshot.Reader, request Request) (*Plan, error) {
	// One name for each run, so that a second try finds what the first left.
	plan := &Plan{packs: r.Packs, tempName: ".contain-undo-" + request.RunID}
	p := &planner{Request: request, reader: r, plan: plan}
	plan.areas, _ = p.children(nil, spot{before: request.Before, after: request.After, now: request.Now})
	return plan, r.Err()
}

// isSelected reports whether the undo covers path and all below it.
func (p *planner) isSelected(path string) bool {
	return len(p.Paths) == 0 || slices.ContainsFunc(p.Paths, func(chosen string) bool { return fspath.Within(chosen, path) })
}

// isOnTheWay reports whether the undo covers something below path.
func (p *planner) isOnTheWay(path string) bool {
	return slices.ContainsFunc(p.Paths, func(chosen string) bool { return fspath.Within(path, chosen) })
}

// isNamed reports whether the user asked for this very path.
func (p *planner) isNamed(path string) bool { return slices.Contains(p.Paths, path) }

func (p *planner) leave(in *repo, path, why string) {
	if !in.isBookkeeping(path) {
		p.plan.Left = append(p.plan.Left, Left{Path: path, Why: why})
	}
}

// show adds a line for a node to the plan.
func (p *planner) show(in *repo, n *node, note string) {
	step := Step{Action: Restore, Path: n.path, IsDir: isDirectory(n.want), Note: note}
	if !n.want.Exists() {
		step.Action, step.IsDir = Remove, isDirectory(n.have)
	}
	if in != nil && (in.isBookkeeping(n.path) || step.IsDir) {
		in.unlisted++
		return
	}
	p.plan.Steps = append(p.plan.Steps, step)
}
