package timeline

import (
	"cmp"
	"path"
	"slices"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// A Net is what the chosen spans of a selection add up to, as two snapshots that
// differ by that alone.
type Net struct {
	Before, After snapshot.Entry
	// Interrupted are the paths that somebody else changed between two chosen spans.
	// Before has them as that person left them.
	Interrupted []string
}

// Net adds up the chosen spans. The selection must have some span.
func (s Selection) Net(r *gitstate.Reader, scope change.Scope) Net {
	a := &adder{reader: r, scope: scope}
	sum := pair{s.Spans[0].Before, s.Spans[0].Before}
	for i, span := range s.Spans {
		a.isChosen = s.IsChosen[i]
		sum = a.add("", nil, sum, pair{span.Before, span.After})
	}
	slices.Sort(a.interrupted)
	return Net{Before: sum.before, After: sum.after, Interrupted: slices.Compact(a.interrupted)}
}

// A pair is two states of one path.
type pair struct{ before, after snapshot.Entry }

// An adder adds one span's change to the sum of those before it.
type adder struct {
	reader      *gitstate.Reader
	scope       change.Scope
	isChosen    bool
	interrupted []string
}

// add works on a path that lies in a repository, if repo is set.
func (a *adder) add(file string, repo *gitstate.Repo, sum, span pair) pair {
	holdsState := file == "" || a.scope.IsState(file) || slices.ContainsFunc(a.scope.States, func(s change.State) bool { return fspath.Within(file, s.Path) })
	switch {
	case snapshot.Identical(span.before, span.after):
		return sum
	case !a.isChosen && snapshot.Identical(sum.before, sum.after) && snapshot.Identical(sum.after, span.before):
		return pair{span.after, span.after}
	case a.isChosen && snapshot.Identical(sum.after, span.before) && !holdsState:
		return pair{sum.before, span.after}
	case sum.after.IsDir() && span.before.IsDir() && (span.after.IsDir() || a.isChosen) && !a.isOnePiece(file, repo, span.before):
		return a.addInside(file, cmp.Or(a.scope.Detect(a.reader, repo, file, span.before), repo), sum, span)
	}
	return a.addUnit(file, repo, []pair{sum}, []pair{span}, a.reader.Differ)[0]
}

// isOnePiece reports whether a directory's files make sense only as they were at one moment.
func (a *adder) isOnePiece(dir string, repo *gitstate.Repo, state snapshot.Entry) bool {
	entries := a.reader.List(state)
	has := func(name string) bool { return snapshot.Named(entries, name).Exists() }
	return path.Base(dir) == ".jj" || catalog.DataDirectoryWith(has) != "" || (repo != nil && gitstate.IsOperationFile(path.Base(dir)))
}

func (a *adder) addInside(dir string, repo *gitstate.Repo, sum, span pair) pair {
	type unit struct {
		names       []string
		sums, spans []pair
	}
	// Loose refs can be added up one by one, but not across a change to the packed ones.
	isRepacked := func(x, y snapshot.Entry) bool {
		return slices.ContainsFunc([]string{"packed-refs", "reftable"}, func(name string) bool { return a.reader.Differ(a.reader.Find(x, name), a.reader.Find(y, name)) })
	}
	isGitDir := repo != nil && slices.ContainsFunc(repo.Worktrees, func(w gitstate.Worktree) bool { return w.Dir == dir })
	refsAreOne := isGitDir && (isRepacked(sum.after, span.before) || (!a.isChosen && isRepacked(span.before, span.after)))
	units := map[string]*unit{}
	for name, states := range a.reader.Zip(sum.before, sum.after, span.before, span.after) {
		key := cmp.Or(catalog.DatabaseOf(name), name)
		if refsAreOne && gitstate.RoleOf(name) == gitstate.Refs {
			key = "refs"
		}
		u := cmp.Or(units[key], new(unit))
		u.names, u.sums, u.spans = append(u.names, name), append(u.sums, pair{states[0], states[1]}), append(u.spans, pair{states[2], states[3]})
		units[key] = u
	}
	var before, after []snapshot.Entry
	for key, u := range units {
		file := snapshot.Join(dir, key)
		switch {
		case len(u.names) > 1:
			u.sums = a.addUnit(file, repo, u.sums, u.spans, a.reader.Differ)
		case isGitDir && key == "index":
			u.sums = a.addUnit(file, repo, u.sums, u.spans, a.stagesOther(repo, dir, span.before))
		default:
			u.sums[0] = a.add(snapshot.Join(dir, u.names[0]), repo, u.sums[0], u.spans[0])
		}
		for i, p := range u.sums {
			p.before.Name, p.after.Name = u.names[i], u.names[i]
			before, after = append(before, p.before), append(after, p.after)
		}
	}
	// The directory itself is added up like a file.
	outside := sum
	if a.isChosen && !snapshot.SameMetadata(span.before, span.after) {
		outside.after = span.after
	} else if !a.isChosen && snapshot.SameMetadata(sum.before, sum.after) {
		outside = pair{span.after, span.after}
	}
	if !outside.before.IsDir() && slices.ContainsFunc(before, snapshot.Entry.Exists) {
		outside.before = span.before
	}
	if outside.before.IsDir() {
		outside.before = a.reader.Compose(outside.before, before)
	}
	if outside.after.IsDir() {
		outside.after = a.reader.Compose(outside.after, after)
	}
	return outside
}

// stagesOther compares two index files of a worktree's directory.
func (a *adder) stagesOther(repo *gitstate.Repo, dir string, state snapshot.Entry) func(x, y snapshot.Entry) bool {
	with := func(index snapshot.Entry) snapshot.Entry {
		others := slices.DeleteFunc(slices.Clone(a.reader.List(state)), func(e snapshot.Entry) bool { return e.Name == "index" })
		return a.reader.Compose(state, append(others, index))
	}
	format := a.reader.Format(repo.Path, state)
	return func(x, y snapshot.Entry) bool {
		return !snapshot.Same(x, y) && !a.reader.SameIndex(repo, format, dir, with(x), with(y))
	}
}

// addUnit adds up entries that must all be from one moment.
func (a *adder) addUnit(file string, repo *gitstate.Repo, sums, spans []pair, differ func(x, y snapshot.Entry) bool) []pair {
	var isChanged, wasChanged, isInterrupted bool
	for _, span := range spans {
		isChanged = isChanged || !snapshot.Identical(span.before, span.after)
	}
	for i, sum := range sums {
		wasChanged = wasChanged || (isChanged && differ(sum.before, sum.after))
		isInterrupted = isInterrupted || (isChanged && a.isChosen && differ(sum.after, spans[i].before))
	}
	// A program writes its state while it is idle too, which is nobody else's work.
	isProgramsOwn := func(x, y snapshot.Entry) bool {
		return a.scope.IsState(file) && !a.scope.ChangesWhatRuns(a.reader, change.File{Path: file, Before: x, After: y})
	}
	isInterrupted = isInterrupted && !isProgramsOwn(sums[0].after, spans[0].before)
	// Of a program's state, what comes back is the last version before it was lost.
	isState := isProgramsOwn(sums[0].before, sums[0].after) && sums[0].after.Size > 0 && spans[0].before.Size >= sums[0].before.Size
	if isInterrupted && wasChanged && !isState && !isBookkeeping(repo, file) {
		a.interrupted = append(a.interrupted, file)
	}
	for i, span := range spans {
		switch {
		case !isChanged:
		case a.isChosen && (isInterrupted || isState):
			sums[i] = span
		case a.isChosen:
			sums[i].after = span.after
		case !wasChanged:
			sums[i] = pair{span.after, span.after}
		}
	}
	return sums
}

func isBookkeeping(repo *gitstate.Repo, file string) bool {
	if repo == nil {
		return false
	}
	_, rest := repo.Split(file)
	role := gitstate.RoleOf(rest)
	return repo.IsSiblings(file) || fspath.Within("refs/remotes", rest) || (role != gitstate.Refs && role != gitstate.Common)
}
