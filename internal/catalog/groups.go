package catalog

import (
	"slices"
	"strings"
)

// SharedMemorySuffix ends the name of SQLite's index of its log. It holds nothing
// of its own, and a mere reader changes it.
const SharedMemorySuffix = "-shm"

// JournalSuffixes turn a database's name into those of the files that belong
// with it: SQLite's three, and DuckDB's log.
var JournalSuffixes = []string{"-wal", SharedMemorySuffix, "-journal", ".wal"}

// DatabaseOf returns the name of the database whose journal has this name, or "".
func DatabaseOf(name string) string {
	for _, suffix := range JournalSuffixes {
		if database, found := strings.CutSuffix(name, suffix); found {
			return database
		}
	}
	return ""
}

// WithJournals returns the name of a database, and all that its journals may have.
func WithJournals(database string) []string {
	names := []string{database}
	for _, suffix := range JournalSuffixes {
		names = append(names, database+suffix)
	}
	return names
}

// A DataDirectory is a kind of directory whose files make sense only together.
type DataDirectory struct {
	What    string
	Markers []string // it has every one of these entries
}

// DataDirectories are saved as of one moment, and go back whole or not at all.
// The markers are from each program's description of its files.
var DataDirectories = []DataDirectory{
	{"a PostgreSQL cluster", []string{"PG_VERSION", "global"}},
	{"a MySQL data directory", []string{"ibdata1", "mysql"}},
	{"a MongoDB data directory", []string{"WiredTiger", "WiredTiger.turtle"}},
	{"a LevelDB or RocksDB database", []string{"CURRENT", "LOCK"}},
	{"an LMDB database", []string{"data.mdb", "lock.mdb"}},
	{"Redis's append-only files", []string{"appendonly.aof.manifest"}},
	{"a Mercurial repository", []string{"00changelog.i", "requires"}},
	{"Subversion's records", []string{"wc.db", "pristine"}},
}

// DataDirectoryWith says what a directory with the given entries is, or returns "".
func DataDirectoryWith(has func(name string) bool) string {
	lacks := func(name string) bool { return !has(name) }
	for _, kind := range DataDirectories {
		if !slices.ContainsFunc(kind.Markers, lacks) {
			return kind.What
		}
	}
	return ""
}
