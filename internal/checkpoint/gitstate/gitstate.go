// Package gitstate reads the git directories in snapshots, and says what each file
// in one is for and whom it belongs to.
package gitstate

import (
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A Checkout is the one that a run worked in. Its git directories may be "".
type Checkout struct {
	Root, GitDir, CommonDir string
	// Granted are the other trees in which the run could work.
	Granted []string
}

// holds reports whether the run could work in a directory.
func (c Checkout) holds(dir string) bool {
	return fspath.Within(c.Root, dir) || slices.ContainsFunc(c.Granted, func(tree string) bool { return fspath.Within(tree, dir) })
}

// A Repo is a git directory, as one run sees it.
type Repo struct {
	Path string
	// Worktrees are its main worktree, and then the linked ones.
	Worktrees []Worktree
}

// A Worktree is a checkout of a repository.
type Worktree struct {
	Dir      string // has its HEAD and index
	Checkout string // "" if that is not known
	// IsOwn is set if the run could work in it. Any other is a sibling, in which
	// somebody else may have worked meanwhile.
	IsOwn bool
}

// IsShared reports whether the repository has had a sibling.
func (g *Repo) IsShared() bool {
	return slices.ContainsFunc(g.Worktrees, func(w Worktree) bool { return !w.IsOwn })
}

// Detect returns the repository at dir, or nil if none of the given states of
// dir is one. Outer is the repository that dir lies in, if any.
func (c Checkout) Detect(r *Reader, outer *Repo, dir string, states ...snapshot.Entry) *Repo {
	isRepo := func(state snapshot.Entry) bool {
		entries := r.List(state)
		isNamed := (dir == c.CommonDir && dir != "") || path.Base(dir) == ".git"
		return (isNamed && state.IsDir()) || snapshot.LooksLikeGitDir(func(name string) bool { return snapshot.Named(entries, name).Exists() })
	}
	if !slices.ContainsFunc(states, isRepo) {
		return nil
	}
	main := Worktree{Dir: dir, IsOwn: true}
	if path.Base(dir) == ".git" {
		main.Checkout = path.Dir(dir)
	}
	switch {
	case dir == c.GitDir:
		main.Checkout = c.Root
	case dir == c.CommonDir:
		main.IsOwn = c.holds(main.Checkout)
	case outer != nil:
		owner, _ := outer.Split(dir) // a submodule belongs to the worktree that has it
		main.IsOwn = owner.IsOwn
	}
	return &Repo{Path: dir, Worktrees: append([]Worktree{main}, c.linked(r, dir, states)...)}
}

func (c Checkout) linked(r *Reader, repo string, states []snapshot.Entry) (worktrees []Worktree) {
	var lists []snapshot.Entry
	for _, state := range states {
		lists = append(lists, r.Find(state, "worktrees"))
	}
	for name, states := range r.Zip(lists...) {
		w := Worktree{Dir: repo + "/worktrees/" + name}
		for _, state := range slices.Backward(states) {
			if pointer, err := r.ReadFile(w.Dir+"/gitdir", r.Find(state, "gitdir")); err == nil {
				w.Checkout = path.Dir(path.Clean(fspath.Join(w.Dir, strings.TrimRight(string(pointer), "\r\n"))))
			}
		}
		if w.Dir == c.GitDir {
			w.Checkout = c.Root
		}
		w.IsOwn = c.holds(w.Checkout)
		if w.Checkout != "" {
			worktrees = append(worktrees, w)
		}
	}
	return worktrees
}

// Find returns the entry at an absolute path, in one state of the repository.
func (g *Repo) Find(r *Reader, state snapshot.Entry, file string) snapshot.Entry {
	if file == g.Path {
		return state
	}
	return r.Find(state, strings.TrimPrefix(file, g.Path+"/"))
}

// Split returns the worktree in whose directory a path lies, and the path from there.
func (g *Repo) Split(file string) (w Worktree, rest string) {
	for _, w = range slices.Backward(g.Worktrees) {
		if fspath.Within(w.Dir, file) {
			break
		}
	}
	return w, strings.TrimPrefix(file[len(w.Dir):], "/")
}

// A Role says what a file in a git directory is for; see gitrepository-layout(5).
type Role int

// The roles.
const (
	Private Role = iota // the state of one worktree, such as that of its rebase
	Index               // what one worktree has staged
	Objects             // history, which any ref or index may need
	Refs                // where HEAD and the refs are kept
	Log                 // where they have been
	Note                // git's reminder to itself
	Lock                // held by a git that is at work, or left by one that died
	Common              // settings and hooks, for all worktrees
)

var roles = map[string]Role{
	"index":   Index,
	"objects": Objects, "lfs": Objects, "annex": Objects, "shallow": Objects,
	"HEAD": Refs, "refs": Refs, "packed-refs": Refs, "reftable": Refs,
	"logs":           Log,
	"COMMIT_EDITMSG": Note, "FETCH_HEAD": Note, "ORIG_HEAD": Note, "gc.log": Note,
	"gc.pid":   Lock,
	"branches": Common, "common": Common, "config": Common, "description": Common, "hooks": Common,
	"info": Common, "remotes": Common, "rr-cache": Common, "svn": Common, "worktrees": Common,
}

// RoleOf returns the role of a path from a worktree's directory.
func RoleOf(rest string) Role {
	first, _, _ := strings.Cut(rest, "/")
	role := roles[first]
	switch {
	case strings.HasSuffix(rest, ".lock") && first != "hooks":
		return Lock
	case strings.HasPrefix(first, "sharedindex."):
		return Objects
	case rest == "info/refs":
		return Note
	}
	return role
}

// IsSiblings reports whether a file is the private state of a sibling.
func (g *Repo) IsSiblings(file string) bool {
	w, rest := g.Split(file)
	role := RoleOf(strings.TrimSuffix(rest, ".lock"))
	isHead := strings.TrimSuffix(strings.TrimPrefix(rest, "logs/"), ".lock") == "HEAD"
	return !w.IsOwn && (w.Dir != g.Path || isHead || role == Private || role == Index || role == Note)
}

// operationFiles are those by which git knows that an operation is unfinished.
var operationFiles = []string{"rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"}

// IsOperationFile reports whether an entry of a worktree's directory is one of those.
func IsOperationFile(name string) bool { return slices.Contains(operationFiles, name) }

// Operation returns the state of the rebase, merge or the like that a worktree's
// directory is in the middle of, as a directory of its own. It may not exist.
func Operation(r *Reader, dir snapshot.Entry) snapshot.Entry {
	files := slices.DeleteFunc(slices.Clone(r.List(dir)), func(e snapshot.Entry) bool { return !IsOperationFile(e.Name) })
	if len(files) == 0 {
		return snapshot.Entry{}
	}
	return r.Compose(snapshot.Top(dir.Hash), files)
}
