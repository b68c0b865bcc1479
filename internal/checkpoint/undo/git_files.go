package undo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

const isShared = "other worktrees share it, and one may have changed it; name it to put it back"

// applyGitRules is [planner.applyRules] for an entry of a git directory.
func (p *planner) applyGitRules(z zone, at spot) (_ zone, _ spot, stays bool) {
	in := z.repo
	w, rest := in.Split(at.path)
	role := gitstate.RoleOf(rest)
	isSiblings := in.IsSiblings(at.path)
	comesOrGoes := in.isWhole || in.Find(p.reader, in.top.before, w.Dir).Exists() != in.Find(p.reader, in.top.now, w.Dir).Exists()
	isBookkeeping := slices.Contains([]gitstate.Role{gitstate.Objects, gitstate.Refs, gitstate.Log, gitstate.Note}, role)
	if comesOrGoes || isSiblings || isBookkeeping {
		z.unlisted = in.unlisted
	}
	isMissing := at.before.Exists() && at.now.Type != at.before.Type
	isKeptDir := at.before.IsDir() && at.now.IsDir()
	switch {
	case role == gitstate.Lock:
		// One that was saved belonged to a git that has long finished. One that a git
		// holds now is not the one that the run left.
		return z, at, at.before.Exists() || isSiblings || (!z.inGroup() && at.now.Changed != at.after.Changed)
	case in.isWhole:
		return z, at, false
	case isSiblings && !isKeptDir && (!isMissing || !p.siblingNeeds(in, w, rest)):
		return z, at, !z.inGroup() || !at.before.Exists() || p.isSoundRef(at)
	case comesOrGoes || isSiblings:
		return z, at, false
	case in.held[w.Dir] != "" && (role == gitstate.Private || role == gitstate.Index) && rest != "" && rest != "modules" && !isMissingIndex(role, at):
		return z, at, true
	}
	switch role {
	case gitstate.Objects:
		z.history, z.refills = z.history || !strings.Contains(rest, "/"), z.refills || in.rewinds
		if isNamedByContents(rest) && at.now.Exists() {
			at.after = at.now
		}
		return z, at, false
	case gitstate.Refs, gitstate.Log:
		at, stays = p.judgeRefFile(z, w, rest, at)
	case gitstate.Note:
		stays = !isMissing || !in.rewinds || at.before.IsDir()
	case gitstate.Index:
		at, stays = p.judgeIndex(in, w, at)
	case gitstate.Common:
		stays = in.IsShared() && !isMissing && !p.mayGoBackThoughShared(rest, at)
	}
	return z, at, stays
}

func (z zone) inGroup() bool { return z.group != nil }

func isMissingIndex(role gitstate.Role, at spot) bool {
	return role == gitstate.Index && !at.now.Exists()
}

// isNamedByContents reports whether a file's name says what it must hold.
func isNamedByContents(rest string) bool {
	dir := path.Dir(rest)
	return len(dir) == len("objects/00") || strings.HasPrefix(rest, "objects/pack/pack-")
}

// judgeRefFile decides one of the files in which git keeps refs and their logs.
func (p *planner) judgeRefFile(z zone, w gitstate.Worktree, rest string, at spot) (_ spot, stays bool) {
	in := z.repo
	ref, isLog := strings.CutPrefix(rest, "logs/")
	wanted, gitMovesRefs := in.wanted[w.Dir]
	switch {
	case at.before.IsDir() && at.now.IsDir():
		return at, false
	case z.inGroup():
		// They go back as files, but for those that others may have moved.
		_, isOwn := in.ownBranches[ref]
		isOthers := fspath.Within("refs/remotes", ref) || (in.IsShared() && strings.HasPrefix(ref, "refs/") && !isOwn)
		return at, isOthers && at.now.IsFile() && (isLog || p.isSoundRef(at))
	case gitstate.IsIgnoredAmongRefs(rest) || (at.before.IsFile() && at.before.Hash == at.now.Hash):
		return at, false
	case !isLog && rest != "logs":
		// Git makes the other directories as it needs them.
		isExpected := at.before.IsDir() && strings.Count(rest, "/") == 1 && !at.now.Exists()
		isNewDir := at.now.IsDir() && !at.before.Exists()
		return at, !isExpected && !isNewDir
	case at.before.IsDir() || at.now.IsDir() || !gitMovesRefs:
		return at, false
	case wanted[ref] == "" && ref != "HEAD" && (at.before.Exists() || at.now.IsFile()):
		// Git would remove it with its ref, but an old log may need its place before that.
		at.after = at.now
		return at, at.before.Exists() || !p.isRemoved(w.Dir, ref)
	}
	return at, ref == git.Stash && (at.now.Size > 0 || p.restashes(w.Dir))
}

func (p *planner) isSoundRef(at spot) bool {
	text, _ := p.reader.ReadFile(at.path, at.now) // it may be anything
	return at.now.Mode&0o400 != 0 && (gitstate.IsRefFile(text) || path.Base(path.Dir(at.path)) == "logs")
}

// isList reports whether git only ever adds lines to a file, so that they all stay true.
func (p *planner) isList(in *repo, at spot) bool {
	w, rest := in.Split(at.path)
	isLog := gitstate.RoleOf(rest) == gitstate.Log && !p.isRemoved(w.Dir, strings.TrimPrefix(rest, "logs/"))
	isKept := in.Find(p.reader, in.top.before, w.Dir).IsDir() && at.now.IsFile()
	return (isLog || rest == "shallow") && isKept && (!at.before.Exists() || (at.before.IsFile() && at.before.Mode == at.now.Mode))
}

// mergeLines puts back the lines that the run took from a list, and keeps the new ones.
func (p *planner) mergeLines(z zone, at spot) *node {
	before, now := p.reader.Lines(at.path, at.before), p.reader.Lines(at.path, at.now)
	lost := gitstate.Without(gitstate.Without(before, p.reader.Lines(at.path, at.after)), now)
	if len(lost) == 0 || !p.isSelected(at.path) {
		return nil
	}
	isSound := func(line string) bool {
		return gitstate.IsRefFile([]byte(strings.SplitN(line, " ", 2)[0])) && strings.HasSuffix(line, "\n")
	}
	added := slices.DeleteFunc(gitstate.Without(now, before), func(line string) bool { return !isSound(line) })
	n := &node{path: at.path, want: at.before, have: at.now, text: []byte(strings.Join(append(before, added...), ""))}
	p.show(z, n, "")
	return n
}

// judgeIndex looks past the timestamps that git refreshes in an index.
func (p *planner) judgeIndex(in *repo, w gitstate.Worktree, at spot) (_ spot, stays bool) {
	dir := p.at(w.Dir)
	same := func(a, b snapshot.Entry) bool { return p.reader.SameIndex(in.Repo, in.format, w.Dir, a, b) }
	switch {
	case !p.isCovered(at.path) || !at.now.IsFile() || snapshot.Same(at.before, at.after):
	case same(dir.before, dir.now):
		// An index caches the ids of trees. So where history goes back, even one that
		// has the right files staged goes back with it.
		at.after = at.now
		return at, !slices.ContainsFunc(p.plan.updates, func(u refUpdate) bool { return u.repo.Common == in.Path })
	case same(dir.before, dir.after):
		return at, true
	case same(dir.after, dir.now):
		at.after = at.now
	}
	return at, false
}

// siblingNeeds reports whether another worktree is broken without a missing
// file. Others come and go as its git works, such as those of a rebase.
func (p *planner) siblingNeeds(in *repo, w gitstate.Worktree, rest string) bool {
	wasRemovedWithCheckout := w.Dir != in.Path && fspath.IsMissing(w.Checkout+"/.git")
	wasWiped := !in.Find(p.reader, in.top.after, w.Dir+"/HEAD").Exists()
	first, _, _ := strings.Cut(rest, "/")
	isEssential := slices.Contains([]string{"HEAD", "commondir", "gitdir", "index", "logs", "modules", "refs", "reftable"}, first)
	isOldTable := first == "reftable" && in.Find(p.reader, in.top.now, w.Dir+"/reftable/tables.list").Exists()
	return !wasRemovedWithCheckout && (wasWiped || (isEssential && !isOldTable))
}

// mayGoBackThoughShared decides a file that a sibling may have written. It names one that stays.
func (p *planner) mayGoBackThoughShared(rest string, at spot) bool {
	if isDirectory(at.now) || p.isNamed(at.path) || fspath.Within("hooks", rest) || (rest == "config" && p.isHarmful(at)) {
		return true
	}
	isChange := !snapshot.Same(at.before, at.after) && !snapshot.Same(at.before, at.now) && at.now.Type != nofollow.Absent
	// A sibling that is being added has a directory before it says where its checkout is.
	if isChange && p.isSelected(at.path) && !fspath.Within("worktrees", rest) {
		p.leave(Left{Path: at.path, Why: isShared})
	}
	return false
}

// isHarmful reports whether a shared config file should go back although a
// sibling may have written to it: git cannot read it, or it runs something new
// and has none of the changes that git makes for branches and remotes.
func (p *planner) isHarmful(at spot) bool {
	routine := func(e snapshot.Entry) (git.Settings, bool) {
		settings, isRead := p.reader.Settings(at.path, e)
		maps.DeleteFunc(settings, func(key string, _ []string) bool {
			return !strings.HasPrefix(key, "branch.") && !strings.HasPrefix(key, "remote.")
		})
		return settings, isRead
	}
	before, _ := routine(at.before)
	now, isRead := routine(at.now)
	if !isRead || at.now.Size == 0 {
		return true
	}
	return maps.EqualFunc(before, now, slices.Equal) && change.ChangesGitCommands(p.reader, change.File{Path: at.path, Before: at.before, After: at.now})
}
