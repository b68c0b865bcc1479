package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/contain/contain/internal/checkpoint/inuse"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// ownerAccess is what it takes to change a directory's entries.
const ownerAccess = 0o700

var errChangedMeanwhile = errors.New("it changed during the undo")

// A Failure is an action that could not be done.
type Failure struct {
	Path, Why string
}

type applier struct {
	*Plan
	ctx          context.Context
	stop         context.CancelCauseFunc
	done         *atomic.Int64
	temps        int
	isCommitting bool
	failures     []Failure
}

// Apply carries the plan out, and counts the files that it writes in done.
//
// It first writes all that is to come back, under temporary names. If the store is
// damaged, the disk is full or ctx ends, it returns that error, and nothing has
// changed. Then it renames and removes, each entry only if it is still as the plan
// saw it, and at last has git move the refs.
func (p *Plan) Apply(ctx context.Context, done *atomic.Int64) ([]Failure, error) {
	a := &applier{Plan: p, done: done}
	a.ctx, a.stop = context.WithCancelCause(ctx)
	defer a.stop(nil)
	a.each(a.stage)
	if a.ctx.Err() != nil {
		a.each(a.discard)
		return nil, context.Cause(a.ctx)
	}
	// What is left is quick, and to stop it halfway could split a group.
	a.ctx, a.isCommitting = context.WithoutCancel(ctx), true
	if len(p.groups) > 0 {
		users := inuse.Look()
		for _, g := range p.groups {
			if user := p.userOf(g, users); user != "" {
				a.drop(g, fmt.Errorf("%s has begun to use it", user))
			}
		}
		a.each(a.check)
	}
	a.each(a.commit)
	for _, update := range p.updates {
		// A ref must not go back to objects that could not be put back.
		if !slices.ContainsFunc(a.failures, func(f Failure) bool { return fspath.Within(update.repo.Common+"/objects", f.Path) }) {
			a.note(&node{path: update.repo.Dir}, p.reader.Git.Update(update.repo, update.Update, "contain undo "+p.runID))
		}
	}
	a.each(a.lock)
	return a.failures, nil
}

// Room returns how many bytes the files take that the plan writes.
func (p *Plan) Room() (bytes int64) {
	const block = 4096
	var add func(nodes []*node)
	add = func(nodes []*node) {
		for _, n := range nodes {
			if n.want.IsFile() {
				bytes += p.reader.Room(n.want)
			}
			bytes += block
			add(n.children)
		}
	}
	add(p.areas)
	return bytes
}

func (a *applier) note(n *node, err error) {
	switch {
	case err == nil || a.ctx.Err() != nil:
	case !a.isCommitting && (errors.Is(err, pack.ErrDamaged) || fspath.IsDiskFull(err)):
		a.stop(err)
	case n.group != nil:
		a.drop(n.group, fmt.Errorf("%s: %w", filepath.Base(n.path), err))
	default:
		a.failures = append(a.failures, Failure{Path: n.path, Why: err.Error()})
	}
	n.failed = n.failed || err != nil
}

func (a *applier) drop(g *group, err error) {
	if !g.dropped {
		g.dropped, a.failures = true, append(a.failures, Failure{Path: g.members[0].path, Why: err.Error()})
	}
}

// A pass does its work on a node, whose directory is open.
type pass func(parent nofollow.Dir, n *node) error

func (a *applier) each(work pass) {
	for _, area := range a.areas {
		var err error
		if area.want.Exists() && !area.have.Exists() {
			err = nofollow.MakeAll(filepath.Dir(area.path))
		}
		parent, reachErr := nofollow.Reach(filepath.Dir(area.path))
		if err = cmp.Or(err, reachErr); err == nil {
			err = work(parent, area)
			parent.Close()
		}
		if !area.failed {
			a.note(area, err)
		}
	}
}

// isKept reports whether a node is a directory that stays in its place.
func (n *node) isKept() bool { return isDirectory(n.have) && isDirectory(n.want) }

// inDirectory does work on the children of the directory that has this name, and leaves it with a mode.
func (a *applier) inDirectory(parent nofollow.Dir, name string, n *node, mode uint32, work pass) error {
	stat, err := parent.Stat(name)
	if err == nil && stat.Type != nofollow.Directory {
		err = errChangedMeanwhile
	}
	if err != nil {
		return err
	}
	if len(n.children) > 0 && stat.Mode&ownerAccess != ownerAccess && os.Geteuid() == int(stat.UID) {
		stat.Mode |= ownerAccess
		err = parent.Chmod(name, stat.Mode)
	}
	if err == nil && len(n.children) > 0 {
		err = a.children(parent, name, n, work)
	}
	if stat.Mode != mode {
		err = cmp.Or(err, parent.Chmod(name, mode))
	}
	return err
}

func (a *applier) children(parent nofollow.Dir, name string, n *node, work pass) error {
	dir, err := parent.OpenDir(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Removals go first. They take a journal away before its database changes, and
	// where case is ignored they free a name that the run only respelt.
	for _, removing := range []bool{true, false} {
		for _, child := range n.children {
			if removing != child.want.Exists() {
				a.note(child, work(dir, child))
			}
		}
	}
	return nil
}

// check drops a group of which any part has changed.
func (a *applier) check(parent nofollow.Dir, n *node) error {
	if isDirectory(n.have) && n.have.Unsaved == snapshot.Saved {
		return a.inDirectory(parent, filepath.Base(n.path), n, n.have.Mode, a.check)
	}
	if n.group == nil || !n.have.Exists() {
		return nil
	}
	return checkUnchanged(parent, n)
}

func (a *applier) discard(parent nofollow.Dir, n *node) error {
	if n.isKept() {
		return a.inDirectory(parent, filepath.Base(n.path), n, n.have.Mode, a.discard)
	}
	if n.staged != "" {
		_ = fspath.RemoveAll(filepath.Join(filepath.Dir(n.path), n.staged)) // it may never have been made
	}
	return nil
}

func (a *applier) commit(parent nofollow.Dir, n *node) (err error) {
	name := filepath.Base(n.path)
	if n.isKept() {
		if !snapshot.SameAttributes(n.want, n.have) {
			err = restoreDirAttributes(parent, name, n.want)
		}
		return cmp.Or(a.inDirectory(parent, name, n, n.want.Mode|n.have.Mode&ownerAccess, a.commit), err)
	}
	defer func() { _ = a.discard(parent, n) }()
	if n.failed || (n.group != nil && n.group.dropped) {
		return nil
	}
	switch {
	case n.have.Unsaved == snapshot.Rebuildable:
		err = fspath.RemoveAll(n.path)
	case isDirectory(n.have):
		err = a.inDirectory(parent, name, n, n.have.Mode, a.commit)
		if err == nil {
			err = parent.RemoveDir(name)
		}
	case n.have.Exists() || !wasRespelt(parent, n):
		err = checkUnchanged(parent, n)
		if err == nil && n.have.Exists() && (!n.want.Exists() || isDirectory(n.want)) {
			err = parent.Remove(name)
		}
	}
	switch {
	case err != nil || !n.want.Exists():
		return err
	case n.staged == "":
		return a.overwrite(parent, n)
	}
	err = parent.Rename(n.staged, name)
	if err == nil {
		n.staged = ""
	}
	return err
}

// lock takes from their owner the access to directories that they are to lose. It comes
// last, since git could not move refs without.
func (a *applier) lock(parent nofollow.Dir, n *node) error {
	if !n.isKept() || n.failed {
		return nil
	}
	return a.inDirectory(parent, filepath.Base(n.path), n, n.want.Mode, a.lock)
}

// wasRespelt reports whether the directory has no entry of a node's name, although
// looking it up finds one. Where case is ignored, the kernel may remember one that is gone.
func wasRespelt(parent nofollow.Dir, n *node) bool {
	if stat, _ := parent.Stat(filepath.Base(n.path)); stat.Type == nofollow.Absent {
		return false
	}
	names, err := parent.Names()
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, filepath.Base(n.path)) })
}

// checkUnchanged does not compare ctime, which the undo itself moves when it
// removes one of two hard links.
func checkUnchanged(dir nofollow.Dir, n *node) error {
	stat, err := dir.Stat(filepath.Base(n.path))
	if err != nil {
		return err
	}
	isRewritten := stat.Type == nofollow.Regular && (stat.Size != n.have.Size || stat.Modified != n.have.Modified)
	if stat.Type != n.have.Type || isRewritten {
		return errChangedMeanwhile
	}
	return nil
}
