package snapshot

import (
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// withDatabases records the named entries of at. A database and its journals are
// read as of one moment, since a server may be writing them.
func (s *scanner) withDatabases(at *place, names []string, earlier [][]Entry) []Entry {
	databases := map[string]bool{}
	for _, name := range names {
		if database := catalog.DatabaseOf(name); database != "" && hasName(names, database) {
			databases[database] = true
		}
	}
	isInGroup := func(name string) bool { return databases[name] || databases[catalog.DatabaseOf(name)] }
	entries := s.entries(at, slices.DeleteFunc(names, isInGroup), earlier)
	for _, e := range entries {
		// A transaction may have begun since the directory was listed.
		if e.Has(Open) && len(statAll(at.dir, catalog.WithJournals(e.Name), nil)) > 1 {
			databases[e.Name] = true
		}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return isInGroup(e.Name) })
	for database := range databases {
		if databases[catalog.DatabaseOf(database)] {
			continue // it is a journal itself
		}
		group, isSteady := s.steadily(at, catalog.WithJournals(database), earlier)
		if !isSteady {
			group[0].Marks |= Unsettled
		}
		entries = append(entries, group...)
	}
	return entries
}

// steadily records the named entries of at, or all if names is nil. It starts again
// if any changes meanwhile, and reports whether at last none did.
func (s *scanner) steadily(at *place, names []string, earlier [][]Entry) (entries []Entry, isSteady bool) {
	for attempt := 0; attempt < maxAttempts && !isSteady; attempt++ {
		before := statAll(at.dir, names, nil)
		// Once the clock has ticked, any write shows in a timestamp.
		for _, stat := range before {
			time.Sleep(min(time.Until(time.Unix(0, stat.Changed).Add(tick)), tick))
			if stat.Changed > time.Now().UnixNano() {
				break // its clock is another machine's
			}
		}
		present := names
		if names == nil {
			present, _ = sortedNames(at.dir) // they were listed a moment ago
		}
		entries = s.entries(at, present, earlier)
		isSteady = s.sizes != nil || slices.Equal(before, statAll(at.dir, names, nil))
	}
	return entries, isSteady
}

// statAll appends the state of the named entries and all below them, or of all that
// dir has if names is nil.
func statAll(dir nofollow.Dir, names []string, stats []nofollow.Stat) []nofollow.Stat {
	if names == nil {
		names, _ = sortedNames(dir) // what cannot be read is not saved either
	}
	for _, name := range names {
		stat, _ := dir.Stat(name)
		if stat.Type == nofollow.Absent || strings.HasSuffix(name, catalog.SharedMemorySuffix) {
			continue
		}
		stat.Allocated = 0 // write-back changes it
		stats = append(stats, stat)
		if stat.Type != nofollow.Directory {
			continue
		}
		if inner, err := dir.OpenDir(name); err == nil {
			stats = statAll(inner, nil, stats)
			inner.Close()
		}
	}
	return stats
}
