package undo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A refUpdate moves one ref of a repository that is being mended.
type refUpdate struct {
	change.Ref
	inTables  bool
	logChange gitfile.Log    // tables hold the logs too, such as the list of stashes
	like      snapshot.Entry // a file whose owner and mode the ref's gets
	// breaksLock is set if the run or an undo may have died holding git's lock.
	breaksLock bool
}

// refStates is the refs of one directory in the three snapshots.
type refStates struct {
	dir                spot
	before, after, now gitstate.Refs
}

func readRefStates(r *snapshot.Reader, dir spot) refStates {
	return refStates{
		dir:    dir,
		before: gitstate.ReadRefs(r, dir.path, dir.before),
		after:  gitstate.ReadRefs(r, dir.path, dir.after),
		now:    gitstate.ReadRefs(r, dir.path, dir.now),
	}
}

// isMissing is also true of a ref that has lost its own file, and so shows the
// older value that is packed.
func (s refStates) isMissing(name string) bool {
	value := s.now.All[name]
	showsOlderValue := s.before.Loose[name] != "" && s.now.Loose[name] == "" && value == s.before.Packed[name]
	return value == "" || value == gitstate.Unreadable || showsOlderValue
}

func (s refStates) movedLater(name string) bool {
	value := s.now.All[name]
	return value != s.after.All[name] && value != s.before.All[name] && !s.isMissing(name)
}

func changedRefFormat(r *snapshot.Reader, dir spot) bool {
	s := readRefStates(r, dir)
	hasRefs := slices.ContainsFunc(gitstate.Names(s.now.All), func(name string) bool { return name != "HEAD" && !s.isMissing(name) })
	return s.before.InTables != s.now.InTables && hasRefs
}

// refs plans the refs of a repository, and those that its linked worktree keeps.
func (p *planner) refs(in *repo) {
	common := readRefStates(p.reader, in.top)
	own, stores := common, []refStates{common}
	if in.OwnDir != in.Path && in.OwnDir != "" {
		own = readRefStates(p.reader, in.at(p.reader, in.OwnDir))
		stores = append(stores, own)
	}
	// Whoever has worked here since the run keeps the branch under their feet.
	var inUse []string
	if branch := own.now.All.Branch(); own.movedLater("HEAD") || common.movedLater(branch) {
		inUse = []string{"HEAD", branch}
	}
	if slices.Contains(in.SiblingBranches(p.reader, in.top.now), in.OwnBranch) {
		in.OwnBranch = ""
	}
	for _, s := range stores {
		p.moveRefs(in, s, p.wantedRefs(in, s, inUse))
	}
}

// wantedRefs returns the refs as they should be after the undo.
func (p *planner) wantedRefs(in *repo, s refStates, inUse []string) gitfile.Refs {
	want := maps.Clone(s.now.All)
	for _, name := range gitstate.Names(s.before.All, s.after.All) {
		ref := change.Ref{GitDir: s.dir.path, Name: name, Old: s.before.All[name], New: s.now.All[name]}
		changedByRun := ref.Old != s.after.All[name]
		isMissing := ref.Old != "" && s.isMissing(name)
		isRefilled := isMissing && (p.Rebuilding || (p.Resuming && changedByRun))
		isWanted := p.isSelected(s.dir.path+"/"+name) && ref.Old != gitstate.Unreadable
		if ref.Old == ref.New || !isWanted || (!changedByRun && !isRefilled) {
			continue
		}
		isWorktrees := s.dir.path == in.OwnDir && (name == "HEAD" || in.OwnDir != in.Path)
		isOwn := !in.Shared || isWorktrees || name == in.OwnBranch || p.isNamed(s.dir.path+"/"+name)
		why := ""
		switch {
		case !isRefilled && ref.New != s.after.All[name]:
			why = changedLater
		case !isMissing && !isOwn:
			why = isShared
		case !isMissing && slices.Contains(inUse, name):
			why = "it has been worked on since the run"
		}
		if why == "" {
			want[name] = ref.Old
		} else {
			p.plan.Left = append(p.plan.Left, Left{Path: s.dir.path, Ref: ref, Why: why})
		}
	}
	return want
}

// moveRefs plans the way from the present refs to the wanted ones.
func (p *planner) moveRefs(in *repo, s refStates, want gitfile.Refs) {
	// What the refs will be once the files have been put back.
	base := s.now.All
	isLost := s.now.Lost || s.now.InTables != s.before.InTables
	if !s.before.Lost && isLost && p.isSelected(s.dir.path) {
		in.lostRefs, in.rewinds = append(in.lostRefs, s.dir.path), true
		base = maps.Clone(s.before.Packed)
		maps.Copy(base, s.now.Loose)
		if s.before.InTables {
			base, want = s.before.All, s.before.All
		}
	}
	logsBefore, logsNow := gitstate.TableLogs(p.reader, s.dir.path, s.dir.before), gitstate.TableLogs(p.reader, s.dir.path, s.dir.now)
	var deletions, others []refUpdate
	for _, name := range gitstate.Names(base, want) {
		ref := change.Ref{GitDir: s.dir.path, Name: name, Old: s.now.All[name], New: want[name]}
		if ref.Old == "" && ref.New != "" && in.mending && hasClash(want, s.now.All, name) {
			ref.Old, ref.New = ref.New, ""
			p.plan.Left = append(p.plan.Left, Left{Path: s.dir.path, Ref: ref, Why: "another ref's name is in its way"})
			continue
		}
		if ref.Old != ref.New && s.dir.now.IsDir() {
			p.plan.Refs = append(p.plan.Refs, ref)
		}
		if !in.mending || base[name] == want[name] || want[name] == gitstate.Unreadable {
			continue
		}
		ref.Old, in.rewinds = base[name], true
		update := refUpdate{Ref: ref, inTables: s.before.InTables, like: p.reader.Find(s.dir.before, "HEAD")}
		update.logChange = logsNow[name].ChangeTo(logsBefore[name])
		update.breaksLock = p.Resuming || slices.ContainsFunc([]string{name, "packed-refs", "reftable/" + gitfile.TablesList}, func(file string) bool {
			return p.reader.Find(s.dir.after, file+".lock").Exists()
		})
		if ref.New == "" {
			deletions = append(deletions, update)
		} else {
			others = append(others, update)
		}
	}
	stashListStays := in.mending && !isLost && base[gitstate.Stash] == want[gitstate.Stash]
	if stashListStays && p.isSelected(s.dir.path+"/"+gitstate.Stash) {
		p.leaveDroppedStashes(in, gitstate.StashesDroppedFromTables(p.reader, s.dir.path, s.dir.before, s.dir.after, s.dir.now))
	}
	// Deletions go first, since a ref's name may be another's directory.
	p.plan.updates = slices.Concat(p.plan.updates, deletions, others)
}

// hasClash reports whether a ref that stays has name as a directory of its own
// name, or the other way round. Git allows neither.
func hasClash(want, now gitfile.Refs, name string) bool {
	for other := range now {
		stays := cmp.Or(want[other], gitstate.Unreadable) != gitstate.Unreadable
		if stays && (isBelow(other, name) || isBelow(name, other)) {
			return true
		}
	}
	return false
}

func isBelow(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return found && strings.HasPrefix(rest, "/")
}
