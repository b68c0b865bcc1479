package change

import (
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/term"
)

// repoChanges is a git directory that is being compared.
type repoChanges struct {
	*gitstate.Repo
	dir    File
	format git.Format
	// refsAfter has the refs that the run left, for each worktree's directory in
	// which they changed. If git could not read them, their files are listed instead.
	refsAfter             map[string]gitstate.State
	lostObjects, lostLogs int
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
	in := &repoChanges{Repo: repo, dir: dir, format: f.reader.Format(dir.Path, dir.Before), refsAfter: map[string]gitstate.State{}}
	for _, w := range repo.Worktrees {
		states := in.below(f.reader, w.Dir)
		if (w.IsOwn || w.Dir == repo.Path) && states.Before.IsDir() && f.reader.RefsDiffer(states.Before, states.After) {
			f.refs(in, w, states)
		}
	}
	f.entries(in, dir)
	isListedAlready := f.isListed(dir) || (outer != nil && outer.cameOrWent())
	if in.cameOrWent() && !isListedAlready {
		dir.Note, dir.IsGitDir = "a git directory", true
		f.found.Files = append(f.found.Files, dir)
	}
	f.addCount(in, "objects", in.lostObjects, "removed or rewritten")
	f.addCount(in, "logs", in.lostLogs, "removed or cut")
}

func (f *finder) addCount(in *repoChanges, name string, files int, fate string) {
	if files > 0 {
		dir := in.below(f.reader, in.Path+"/"+name)
		dir.Note = term.Count(files, "file") + " " + fate
		f.found.Files = append(f.found.Files, dir)
	}
}

func (in *repoChanges) cameOrWent() bool { return !in.dir.Before.IsDir() || !in.dir.After.IsDir() }

func (in *repoChanges) below(r *gitstate.Reader, path string) File {
	return File{Path: path, Before: in.Find(r, in.dir.Before, path), After: in.Find(r, in.dir.After, path)}
}

// lists reports whether a changed file of the repository gets a line of its own.
func (in *repoChanges) lists(r *gitstate.Reader, file File) bool {
	if in.cameOrWent() || (file.IsDir() && file.Kind() != Modified) {
		return false
	}
	w, rest := in.Split(file.Path)
	refs, refsChanged := in.refsAfter[w.Dir]
	states := in.below(r, w.Dir)
	switch role := gitstate.RoleOf(rest); {
	case in.IsSiblings(file.Path):
		return file.Kind() == Deleted && (rest == "HEAD" || rest == "index")
	case role == gitstate.Objects && strings.HasPrefix(rest, "objects/"):
		if file.Kind() != Added {
			in.lostObjects++
		}
		return false
	case role == gitstate.Objects:
		return file.Kind() != Added && !git.IsIndexFile(rest)
	case role == gitstate.Refs:
		return refsChanged && !refs.IsSound
	case role == gitstate.Log:
		ref := strings.TrimPrefix(rest, "logs/")
		wentWithRef := !states.After.Exists() || (refs.IsSound && (refs.Values[ref] == "" || (ref == git.Stash && file.After.Size > 0)))
		if !wentWithRef && len(gitstate.Without(r.Lines(file.Path, file.Before), r.Lines(file.Path, file.After))) > 0 {
			in.lostLogs++
		}
		return false
	case role == gitstate.Index:
		return !r.SameIndex(in.Repo, in.format, w.Dir, states.Before, states.After)
	default:
		return role != gitstate.Note
	}
}

func (f *finder) refs(in *repoChanges, w gitstate.Worktree, dir File) {
	before := f.reader.Refs(in.format, w.Dir, dir.Before)
	after := f.reader.Refs(f.reader.Format(in.Path, in.dir.After), w.Dir, dir.After)
	if !before.IsSound || !after.IsSound {
		in.refsAfter[w.Dir] = gitstate.State{}
		return
	}
	in.refsAfter[w.Dir] = after
	siblings := f.reader.SiblingBranches(in.Repo, in.format, in.dir.Before, in.dir.After)
	for _, name := range gitstate.Names(before, after) {
		ref := Ref{GitDir: w.Dir, Name: name, Old: before.Values[name], New: after.Values[name]}
		// Dropping an older stash moves no ref.
		if ref.Old != ref.New || (name == git.Stash && !slices.Equal(before.Stashes, after.Stashes)) {
			ref.Sibling = ref.New != "" && (siblings[name] == gitstate.Worked || (!w.IsOwn && !strings.HasPrefix(name, "refs/")))
			f.found.Refs = append(f.found.Refs, ref)
		}
	}
}
