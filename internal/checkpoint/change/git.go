package change

import (
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/term"
)

// repoChanges is a git directory that is being compared.
type repoChanges struct {
	*gitstate.Repo
	dir         File
	lostObjects int
}

func (in *repoChanges) repo() *gitstate.Repo {
	if in == nil {
		return nil
	}
	return in.Repo
}

// repository compares a git directory. One commit touches a dozen files there,
// so it reports refs, and leaves git's own bookkeeping out.
func (f *finder) repository(outer *repoChanges, repo *gitstate.Repo, dir File) {
	in := &repoChanges{Repo: repo, dir: dir}
	f.entries(in, dir)
	isListedAlready := f.isListed(dir) || (outer != nil && outer.cameOrWent())
	if in.cameOrWent() && !isListedAlready {
		dir.Note, dir.IsGitDir = "a git directory", true
		f.found.Files = append(f.found.Files, dir)
	}
	if in.lostObjects > 0 {
		objects := in.below(f.reader, repo.Path+"/objects")
		objects.Note = term.Count(in.lostObjects, "file") + " removed or rewritten"
		f.found.Files = append(f.found.Files, objects)
	}
	if !dir.Before.IsDir() {
		return
	}
	f.refs(in, repo.Path)
	if repo.OwnDir != repo.Path && repo.OwnDir != "" {
		f.refs(in, repo.OwnDir)
	}
}

func (in *repoChanges) cameOrWent() bool { return !in.dir.Before.IsDir() || !in.dir.After.IsDir() }

func (in *repoChanges) below(r *snapshot.Reader, path string) File {
	return File{Path: path, Before: in.Find(r, in.dir.Before, path), After: in.Find(r, in.dir.After, path)}
}

// lists reports whether a changed file of the repository gets a line of its own.
func (in *repoChanges) lists(r *snapshot.Reader, file File) bool {
	if in.cameOrWent() {
		return false
	}
	dir, rest := in.Split(file.Path)
	role := in.Role(file.Path)
	switch {
	case file.IsDir() && file.Kind() != Modified:
		return false
	case role == gitstate.Objects:
		if file.Kind() != Added && firstPart(rest) == "objects" {
			in.lostObjects++
		}
		return file.Kind() != Added && (rest == "shallow" || firstPart(rest) == "lfs")
	case role == gitstate.Sibling:
		return file.Kind() == Deleted && (rest == "HEAD" || rest == "index")
	case gitstate.HoldsRefs(rest):
		return false
	case gitstate.IsLog(rest):
		// Dropping an older stash shows nowhere else.
		return strings.HasPrefix(rest, "logs/") && file.Kind() == Modified && file.After.Size < file.Before.Size
	case rest == "index":
		worktree := in.below(r, dir)
		return file.Before.Mode != file.After.Mode || !gitstate.SameIndex(r, dir, worktree.Before, worktree.After)
	}
	return true
}

func (f *finder) refs(in *repoChanges, dir string) {
	states := in.below(f.reader, dir)
	before := gitstate.ReadRefs(f.reader, dir, states.Before).All
	after := gitstate.ReadRefs(f.reader, dir, states.After).All
	// Dropping an older stash moves no ref, and in tables changes no file of its own.
	stashStays := before[gitstate.Stash] != "" && before[gitstate.Stash] == after[gitstate.Stash]
	if stashStays && len(gitstate.StashesDroppedFromTables(f.reader, dir, states.Before, states.After)) > 0 {
		tables := in.below(f.reader, dir+"/reftable")
		tables.Note = "a stash was dropped"
		f.found.Files = append(f.found.Files, tables)
	}
	siblings := in.SiblingBranches(f.reader, in.dir.After)
	for _, name := range gitstate.Names(before, after) {
		if before[name] == after[name] {
			continue
		}
		isOtherHead := name == "HEAD" && dir != in.OwnDir
		isSiblings := isOtherHead || in.OwnDir == "" || (name != in.OwnBranch && slices.Contains(siblings, name))
		f.found.Refs = append(f.found.Refs, Ref{
			GitDir: dir, Name: name, Old: before[name], New: after[name],
			Sibling: isSiblings && after[name] != "",
		})
	}
}
