// Package gitstate reads git directories out of snapshots, and says whom each
// file in one belongs to. It never runs git.
package gitstate

import (
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A Checkout is the one that a run worked in. Its git directories may be "".
type Checkout struct{ Root, GitDir, CommonDir string }

// A Repo is a git directory, as one checkout sees it.
type Repo struct {
	Path string
	// OwnDir holds the checkout's own HEAD and index. It is Path itself, or one
	// of its "worktrees", or "" if the repository is another worktree's submodule.
	OwnDir string
	// Shared is set if other worktrees use the repository.
	Shared bool
	// OwnBranch is the ref that was checked out in the first state.
	OwnBranch string
}

// Detect returns the repository at dir, or nil if none of the given states of
// dir is one. Outer is the repository that dir lies in, if any.
func (c Checkout) Detect(r *snapshot.Reader, outer *Repo, dir string, states ...snapshot.Entry) *Repo {
	isNamed := dir == c.CommonDir || path.Base(dir) == ".git"
	isRepo, hasWorktrees := false, false
	for _, state := range states {
		entries := r.List(state)
		has := func(name string) bool { return snapshot.Named(entries, name).Exists() }
		isRepo = isRepo || (isNamed && state.IsDir()) || snapshot.LooksLikeGitDir(has)
		hasWorktrees = hasWorktrees || len(r.List(snapshot.Named(entries, "worktrees"))) > 0
	}
	if !isRepo {
		return nil
	}
	repo := &Repo{Path: dir, OwnDir: dir, Shared: hasWorktrees}
	switch {
	case outer != nil && outer.Role(dir) == Sibling:
		return &Repo{Path: dir, Shared: true}
	case dir == c.CommonDir && strings.HasPrefix(c.GitDir, dir+"/"):
		repo.OwnDir = c.GitDir
	}
	repo.OwnBranch = ReadRefs(r, repo.OwnDir, repo.Find(r, states[0], repo.OwnDir)).All.Branch()
	return repo
}

// Find returns the entry at an absolute path, in one state of the repository.
func (g *Repo) Find(r *snapshot.Reader, state snapshot.Entry, file string) snapshot.Entry {
	if file == g.Path {
		return state
	}
	return r.Find(state, strings.TrimPrefix(file, g.Path+"/"))
}

// A Role says whom a file in a git directory belongs to.
type Role int

// The roles.
const (
	Own     Role = iota // the checkout's alone
	Objects             // history, which any ref or index may need
	Common              // used by all worktrees
	Sibling             // another worktree's
)

// commonNames are the entries that all worktrees use; see gitrepository-layout(5).
var commonNames = []string{
	"branches", "common", "config", "description", "gc.log", "gc.pid", "hooks", "info", "logs",
	"packed-refs", "refs", "reftable", "remotes", "rr-cache", "shallow", "svn", "worktrees",
}

// Split returns the directory of the worktree whose state a path may be part
// of, and the path from there.
func (g *Repo) Split(file string) (dir, rest string) {
	rest = strings.TrimPrefix(file, g.Path+"/")
	inWorktrees, found := strings.CutPrefix(rest, "worktrees/")
	if !found {
		return g.Path, rest
	}
	name, rest, _ := strings.Cut(inWorktrees, "/")
	return g.Path + "/worktrees/" + name, rest
}

// Role returns the role of an absolute path below the repository.
func (g *Repo) Role(file string) Role {
	dir, rest := g.Split(file)
	first, _, _ := strings.Cut(rest, "/")
	isCommon := dir == g.Path && rest != "logs/HEAD" && slices.Contains(commonNames, strings.TrimSuffix(first, ".lock"))
	isOwnLog := g.OwnBranch != "" && rest == "logs/"+g.OwnBranch
	switch {
	case first == "objects" || first == "lfs" || first == "shallow" || strings.HasPrefix(first, "sharedindex."):
		return Objects
	case !g.Shared || isOwnLog:
		return Own
	case isCommon:
		return Common
	case dir == g.OwnDir:
		return Own
	}
	return Sibling
}

// SiblingBranches returns the refs that other worktrees have checked out.
func (g *Repo) SiblingBranches(r *snapshot.Reader, state snapshot.Entry) (branches []string) {
	dirs := map[string]snapshot.Entry{g.Path: state}
	for _, worktree := range r.List(r.Find(state, "worktrees")) {
		dirs[g.Path+"/worktrees/"+worktree.Name] = worktree
	}
	delete(dirs, g.OwnDir)
	for dir, entry := range dirs {
		// A bare repository has a HEAD, but nothing checked out.
		if r.Find(entry, "index").Exists() {
			branches = append(branches, ReadRefs(r, dir, entry).All.Branch())
		}
	}
	return branches
}

// SameIndex reports whether two states of dir have the same things staged. Git
// rewrites the index to refresh timestamps, even for "git status".
func SameIndex(r *snapshot.Reader, dir string, a, b snapshot.Entry) bool {
	if snapshot.Same(r.Find(a, "index"), r.Find(b, "index")) {
		return true
	}
	entriesA, errA := gitfile.ReadIndex(r.FilesIn(dir, a))
	entriesB, errB := gitfile.ReadIndex(r.FilesIn(dir, b))
	return errA == nil && errB == nil && slices.Equal(entriesA, entriesB)
}
