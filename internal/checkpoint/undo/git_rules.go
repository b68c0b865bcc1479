package undo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// namedByContents matches the object files whose names say what they must hold.
// It is compiled on first use, to spare every launch the time.
var namedByContents = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^objects/([0-9a-f]{2}/|pack/pack-)`)
})

// applyGitRules reports whether an entry of a git directory may be changed as
// any file would be. It may return the spot with its present state put down to
// the run.
func (p *planner) applyGitRules(in *repo, at spot) (judged spot, mayChange bool) {
	dir, rest := in.Split(at.path)
	role := in.Role(at.path)
	// A lock that was saved belonged to a git that has long finished.
	isLock := strings.HasSuffix(rest, ".lock") || rest == "gc.pid"
	switch {
	case isLock && at.before.Exists():
		return at, false
	case rest == "index" && role == gitstate.Own:
		return p.judgeIndex(in, at)
	case !in.mending:
		return at, true
	case (dir == in.Path || dir == in.OwnDir) && p.keepsRefs(in, dir, rest, at):
		isLoose := rest != "packed-refs" && !strings.HasPrefix(rest, "reftable/")
		at.after = at.now
		return at, !isLoose && slices.Contains(in.lostRefs, dir)
	}

	isReplaced := at.before.Type != at.now.Type && (at.before.IsDir() || at.now.Type == nofollow.Symlink)
	isRefNow := gitfile.IsRefName(rest) && at.now.IsFile()
	isMissing := at.before.Exists() && (!at.now.Exists() || isReplaced) && !isRefNow
	switch {
	case role == gitstate.Objects:
		return at, isMissing || (at.before.Exists() && namedByContents().MatchString(rest))
	case isRefNow && at.before.IsDir():
		return at, false // the refs are planned by themselves
	case role == gitstate.Own || p.isNamed(at.path):
		return at, true
	case role == gitstate.Sibling:
		return at, isMissing && p.siblingNeeds(in, dir, rest)
	case isMissing || fspath.Within("hooks", rest) || (rest == "config" && p.isHarmful(at)):
		return at, true
	}
	if !isLock && !at.now.IsDir() && !snapshot.Same(at.before, at.after) && !snapshot.Same(at.before, at.now) {
		p.leave(in, at.path, isShared+"; name it to put it back")
	}
	return at, false
}

// keepsRefs reports whether a file is one in which the git directory dir keeps refs.
func (p *planner) keepsRefs(in *repo, dir, rest string, at spot) bool {
	isFile := !at.before.IsDir() && (at.before.Exists() || !at.now.IsDir())
	inTables := in.Find(p.reader, in.top.before, dir+"/reftable").IsDir()
	if inTables {
		return isFile && strings.HasPrefix(rest, "reftable/")
	}
	return isFile && gitstate.HoldsRefs(rest)
}

// judgeIndex looks past the timestamps that git refreshes in an index.
func (p *planner) judgeIndex(in *repo, at spot) (judged spot, mayChange bool) {
	dir := in.at(p.reader, filepath.Dir(at.path))
	if !at.now.IsFile() || at.now.Mode != at.before.Mode {
		return at, true
	}
	// An index caches the ids of trees. So where history goes back, even one that
	// has the right files staged goes back with it.
	if p.sameIndex(dir.path, dir.before, dir.now) {
		at.after = at.now
		return at, !in.mending || in.rewinds
	}
	if p.sameIndex(dir.path, dir.before, dir.after) {
		return at, false
	}
	if p.sameIndex(dir.path, dir.after, dir.now) {
		at.after = at.now
	}
	return at, true
}

// siblingNeeds reports whether another worktree is broken without a missing
// file. Others come and go as its git works, such as those of a rebase.
func (p *planner) siblingNeeds(in *repo, dir, rest string) bool {
	sibling := in.at(p.reader, dir)
	if dir != in.Path {
		pointer, _ := p.reader.FilesIn(dir, sibling.before)("gitdir")
		dotGit := filepath.Clean(fspath.Join(dir, strings.TrimRight(string(pointer), "\r\n")))
		wasRemovedWithCheckout := fspath.IsMissing(dotGit) && !p.reader.At(p.Before, dotGit).Exists()
		if wasRemovedWithCheckout {
			return false
		}
	}
	wasWiped := !p.reader.Find(sibling.after, "HEAD").Exists()
	first, _, _ := strings.Cut(rest, "/")
	return wasWiped || slices.Contains([]string{"HEAD", "commondir", "gitdir", "index", "logs", "modules"}, first)
}

// isHarmful reports whether a shared config file should go back although a
// sibling may have written to it: git cannot read it, or it runs something new
// and has none of the changes that git makes for branches and remotes.
func (p *planner) isHarmful(at spot) bool {
	routine := func(e snapshot.Entry) ([]gitfile.Setting, error) {
		data, _ := p.reader.ReadFile(at.path, e)
		settings, err := gitfile.ParseConfig(data)
		return slices.DeleteFunc(settings, func(s gitfile.Setting) bool { return s.Section != "branch" && s.Section != "remote" }), err
	}
	before, _ := routine(at.before)
	now, err := routine(at.now)
	if err != nil || at.now.Size == 0 {
		return true
	}
	return slices.Equal(before, now) && change.ChangesGitCommands(p.reader, change.File{Path: at.path, Before: at.before, After: at.now})
}
