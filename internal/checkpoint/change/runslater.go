package change

import (
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// An Alarm is a change to something that runs later, outside the boundary.
type Alarm struct {
	Path string
	Kind Kind
	What string   // as in "a git hook"
	Keys []string // the settings that changed, if only some of the file's count

	group string // the file or directory that the catalogue names
}

// Detail says what the file is, and which of its settings changed.
func (a Alarm) Detail() string {
	if len(a.Keys) == 0 {
		return a.What
	}
	return a.What + ": " + term.Escape(term.Cut(strings.Join(a.Keys, ", ")))
}

func (f *finder) checkRunsLater(in *repoChanges, file File) {
	row, found := f.rowFor(in, file)
	isEmptyDir := file.IsDir() && file.After.Unsaved == snapshot.Saved && file.Before.Unsaved == snapshot.Saved
	if !found || isEmptyDir {
		return
	}
	keys, counts := changedKeys(f.reader, file, row.Keys)
	if counts {
		alarm := Alarm{Path: file.Path, Kind: file.Kind(), What: row.What, Keys: keys, group: row.Path}
		f.found.RunsLater = append(f.found.RunsLater, alarm)
	}
}

// rowFor returns the row that covers a file, with its path made absolute.
func (f *finder) rowFor(in *repoChanges, file File) (row catalog.RunsLater, found bool) {
	if row, found := f.RowInState(file.Path); found {
		return row, true
	}
	if in != nil {
		return rowInGitDir(in, file)
	}
	isRedirected := file.Kind() == Modified && file.After.Type != nofollow.Directory
	if path.Base(file.Path) == ".git" && isRedirected {
		return catalog.RunsLater{Path: file.Path, What: "where git finds its hooks and settings"}, true
	}
	for _, row := range f.linked {
		if fspath.Within(row.Path, file.Path) {
			return row, true
		}
	}
	names := strings.Split(strings.TrimPrefix(file.Path, f.Root+"/"), "/")
	for _, row := range catalog.RunsLaterInCheckout {
		end, whole := matchRow(row.Path, names)
		// A symlink on the way to a file stands in for that file.
		if whole || (end > 0 && file.After.Type == nofollow.Symlink) {
			row.Path = f.Root + "/" + strings.Join(names[:end], "/")
			return row, true
		}
	}
	return catalog.RunsLater{}, false
}

func rowInGitDir(in *repoChanges, file File) (row catalog.RunsLater, found bool) {
	w, rest := in.Split(file.Path)
	isSample := strings.HasSuffix(rest, ".sample")
	isPartOfWorktree := rest == "commondir" && w.Dir != in.Path && file.Kind() != Modified
	for _, row := range catalog.RunsLaterInGitDir {
		if fspath.Within(row.Path, rest) && !isSample && !isPartOfWorktree {
			row.Path = w.Dir + "/" + row.Path
			return row, true
		}
	}
	return catalog.RunsLater{}, false
}

// matchRow looks for a row's pattern at any depth of a path. It returns the
// number of names up to the end of the match, or 0. The match is not whole if
// the path ends on the way to what the pattern names.
func matchRow(pattern string, names []string) (end int, whole bool) {
	for start := range names {
		end = start
		for part := range strings.SplitSeq(pattern, "/") {
			if end == len(names) {
				return end, false
			}
			matched, _ := path.Match(part, names[end]) // the catalogue's patterns are well formed
			if !matched {
				end = 0
				break
			}
			end++
		}
		if end > 0 {
			return end, true
		}
	}
	return 0, false
}

// ChangesGitCommands reports whether a change to git's config file touches a
// setting that names something to run.
func ChangesGitCommands(r *gitstate.Reader, config File) bool {
	rows := catalog.RunsLaterInGitDir
	row := rows[slices.IndexFunc(rows, func(row catalog.RunsLater) bool { return row.Path == "config" })]
	_, counts := changedKeys(r, config, row.Keys)
	return counts
}

// groupAlarms names a directory in place of its files if there are many, so
// that one new plugin does not bury a changed hook.
func groupAlarms(alarms []Alarm) (grouped []Alarm) {
	const many = 8
	sizes, named := map[string]int{}, map[string]bool{}
	for _, alarm := range alarms {
		sizes[alarm.group]++
	}
	for _, alarm := range alarms {
		switch {
		case sizes[alarm.group] < many:
			grouped = append(grouped, alarm)
		case !named[alarm.group]:
			named[alarm.group] = true
			grouped = append(grouped, Alarm{Path: alarm.group, Kind: Modified, What: alarm.What})
		}
	}
	return grouped
}
