package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
)

// Changed is a tree of the paths that may have changed since a snapshot. A nil one
// stands for everything, and the zero value for nothing.
type Changed struct {
	// children has a nil value for an entry that may have changed throughout.
	children map[string]*Changed
}

// Add notes that an absolute path may have changed, and anything below it.
func (c *Changed) Add(path string) {
	names := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for i := 0; c != nil && i < len(names); i++ {
		if c.children == nil {
			c.children = map[string]*Changed{}
		}
		if _, isKnown := c.children[names[i]]; i == len(names)-1 {
			c.children[names[i]] = nil
		} else if !isKnown {
			c.children[names[i]] = new(Changed)
		}
		c = c.children[names[i]]
	}
}

// at returns what has changed below a path, and whether anything has.
func (c *Changed) at(path string) (below *Changed, isChanged bool) {
	isChanged = true
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if c != nil && isChanged {
			c, isChanged = c.children[name]
		}
	}
	return c, isChanged
}

// changedEntries returns the entries of a directory of which only some may have
// changed since the first of the earlier listings, and whether it is such a one. The
// files of a repository or a database must all be from one moment, so those are not.
func (s *scanner) changedEntries(at *place, earlier [][]Entry) (entries []Entry, isDone bool) {
	has := func(name string) bool { return Named(earlier[0], name).Exists() }
	if at.changed == nil || len(earlier) == 0 || earlier[0] == nil || at.inGitDir || LooksLikeGitDir(has) || catalog.DataDirectoryWith(has) != "" {
		at.changed = nil
		return nil, false
	}
	changed := map[string]bool{}
	for name := range at.changed.children {
		changed[name] = true
		if database := catalog.DatabaseOf(name); database != "" {
			name, changed[database] = database, true
		}
		for _, journal := range catalog.WithJournals(name) {
			if has(journal) {
				changed[journal] = true
			}
		}
	}
	entries = slices.DeleteFunc(slices.Clone(earlier[0]), func(e Entry) bool { return changed[e.Name] })
	return append(entries, s.withDatabases(at, slices.Sorted(maps.Keys(changed)), earlier)...), true
}
