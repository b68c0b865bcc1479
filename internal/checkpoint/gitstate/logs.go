package gitstate

import (
	"slices"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// Stash is the ref of the newest stash. The others are only in its log.
const Stash = "refs/stash"

// TableLogs returns as much as can be read of the logs in a git directory's tables.
func TableLogs(r *snapshot.Reader, dir string, state snapshot.Entry) map[string]gitfile.Log {
	logs, _ := gitfile.ReadLogs(r.FilesIn(dir+"/reftable", r.Find(state, "reftable")))
	return logs
}

// StashesDroppedFromTables returns the stashes that a git directory had in the
// state before, and has in none of the later ones. It reads only tables.
func StashesDroppedFromTables(r *snapshot.Reader, dir string, before snapshot.Entry, later ...snapshot.Entry) []string {
	log := TableLogs(r, dir, before)[Stash]
	if len(log) == 0 {
		return nil
	}
	idSize := len(ReadRefs(r, dir, before).All[Stash]) / 2
	dropped := log.Commits(idSize)
	for _, state := range later {
		kept := TableLogs(r, dir, state)[Stash].Commits(idSize)
		dropped = slices.DeleteFunc(dropped, func(id string) bool { return slices.Contains(kept, id) })
	}
	return dropped
}
