package undo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// ownerAccess is what it takes to change a directory's entries.
const ownerAccess = 0o700

var errChangedMeanwhile = errors.New("it changed during the undo")

// A Failure is a step that could not be done.
type Failure struct {
	Path string
	Err  error
}

type applier struct {
	*Plan
	ctx      context.Context
	done     *atomic.Int64
	failures []Failure
}

// Apply carries the plan out as far as it can, and counts its steps in done.
// Each file is replaced whole, and only if it is still as the plan saw it.
func (p *Plan) Apply(ctx context.Context, done *atomic.Int64) []Failure {
	a := &applier{Plan: p, ctx: ctx, done: done}
	for _, area := range p.areas {
		a.note(area.path, a.area(area))
	}
	for _, update := range p.updates {
		// A ref must not go back to objects that could not be put back.
		if ctx.Err() == nil && !a.lacksObjects() {
			a.note(update.GitDir+"/"+update.Name, a.updateRef(update))
		}
	}
	return a.failures
}

func (a *applier) note(path string, err error) {
	a.done.Add(1)
	if err != nil && a.ctx.Err() == nil {
		a.failures = append(a.failures, Failure{Path: path, Err: err})
	}
}

func (a *applier) lacksObjects() bool {
	for _, failure := range a.failures {
		if strings.Contains(failure.Path+"/", "/objects/") {
			return true
		}
	}
	return false
}

func (a *applier) area(n *node) error {
	if n.want.Exists() && !n.have.Exists() {
		err := nofollow.MakeAll(filepath.Dir(n.path))
		if err != nil {
			return err
		}
	}
	parent, err := nofollow.Reach(filepath.Dir(n.path))
	if err != nil {
		return err
	}
	defer parent.Close()
	_ = parent.Remove(a.tempName) // as in applyChildren
	return a.apply(parent, n)
}

func (a *applier) apply(parent nofollow.Dir, n *node) error {
	name := filepath.Base(n.path)
	if isDirectory(n.have) {
		err := a.inDirectory(parent, n)
		if err != nil || isDirectory(n.want) {
			return err
		}
		err = parent.RemoveDir(name)
		if err != nil || !n.want.Exists() {
			return err
		}
		return a.put(parent, &node{path: n.path, want: n.want})
	}
	if n.want.Exists() && !isDirectory(n.want) {
		return a.put(parent, n)
	}
	if n.have.Exists() {
		err := checkUnchanged(parent, name, n.have)
		if err != nil {
			return err
		}
		err = parent.Remove(name)
		if err != nil || !n.want.Exists() {
			return err
		}
	}
	err := parent.Mkdir(name)
	if err != nil {
		return err
	}
	giveToOwner(parent, name, n.want)
	return a.inDirectory(parent, n)
}

// inDirectory applies the children of a directory, and gives it its mode.
func (a *applier) inDirectory(parent nofollow.Dir, n *node) (err error) {
	name := filepath.Base(n.path)
	stat, err := parent.Stat(name)
	if err != nil {
		return err
	}
	if stat.Type != nofollow.Directory {
		return errChangedMeanwhile
	}
	mode, finalMode := stat.Mode, stat.Mode
	if isDirectory(n.want) {
		finalMode = n.want.Mode
	}
	if len(n.children) > 0 && mode&ownerAccess != ownerAccess && os.Geteuid() == int(stat.UID) {
		mode |= ownerAccess
		err = parent.Chmod(name, mode)
	}
	if err == nil && len(n.children) > 0 {
		err = a.applyChildren(parent, n)
	}
	if mode != finalMode {
		err = cmp.Or(err, parent.Chmod(name, finalMode))
	}
	return err
}

func (a *applier) applyChildren(parent nofollow.Dir, n *node) error {
	dir, err := parent.OpenDir(filepath.Base(n.path))
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = dir.Remove(a.tempName) // from an undo that was killed; if it stays, put fails
	// Removals go first. They make room, and where case is ignored they free a
	// name that the run only respelt.
	for _, removing := range []bool{true, false} {
		for _, child := range n.children {
			isItsTurn := removing != child.want.Exists() && filepath.Base(child.path) != a.tempName
			if isItsTurn && a.ctx.Err() == nil {
				a.note(child.path, a.apply(dir, child))
			}
		}
	}
	return a.ctx.Err()
}
