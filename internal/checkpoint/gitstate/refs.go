package gitstate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// Unreadable is the value of a ref whose file holds nonsense.
const Unreadable = "(unreadable)"

// Refs is the refs of one git directory, and how they are kept.
type Refs struct {
	All           gitfile.Refs
	Loose, Packed gitfile.Refs
	InTables      bool // they are in "reftable", and neither loose nor packed
	// Lost is set if packed-refs, or the tables, are missing or malformed.
	Lost bool
}

// ReadRefs reads the refs in one state of the git directory dir.
func ReadRefs(r *snapshot.Reader, dir string, state snapshot.Entry) Refs {
	refs := Refs{All: gitfile.Refs{}, Loose: gitfile.Refs{}, Packed: gitfile.Refs{}}
	entries := r.List(state)
	tables := snapshot.Named(entries, "reftable")
	if tables.IsDir() {
		stack, err := gitfile.ReadReftable(r.FilesIn(dir+"/reftable", tables))
		refs.InTables, refs.Lost = true, err != nil
		if err == nil {
			refs.All = stack.Refs
		}
		return refs
	}

	packed, err := r.ReadFile(dir+"/packed-refs", snapshot.Named(entries, "packed-refs"))
	refs.Lost = cmp.Or(err, refs.Packed.AddPacked(packed)) != nil
	addLoose := func(name string, e snapshot.Entry) bool {
		if e.IsDir() || !gitfile.IsRefName(name) {
			return true
		}
		data, _ := r.ReadFile(dir+"/"+name, e) // what is no file counts as unreadable
		refs.Loose[name] = cmp.Or(gitfile.ParseLooseRef(data), Unreadable)
		return false
	}
	r.Walk("HEAD", snapshot.Named(entries, "HEAD"), addLoose)
	r.Walk("refs", snapshot.Named(entries, "refs"), addLoose)
	maps.Copy(refs.All, refs.Packed)
	maps.Copy(refs.All, refs.Loose)
	return refs
}

// Names returns the names that any of the sets has, sorted.
func Names(sets ...gitfile.Refs) (names []string) {
	for _, set := range sets {
		names = slices.AppendSeq(names, maps.Keys(set))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HoldsRefs reports whether a path, relative to a git directory, is where refs
// are kept in either format.
func HoldsRefs(path string) bool {
	return path == "packed-refs" || strings.HasPrefix(path, "reftable/") || gitfile.IsRefName(path)
}

// IsLog reports whether a path, relative to a git directory, is one that git
// rewrites in passing as it works.
func IsLog(path string) bool {
	notes := []string{"AUTO_MERGE", "COMMIT_EDITMSG", "FETCH_HEAD", "ORIG_HEAD", "gc.log", "gc.pid", "info/refs"}
	return strings.HasPrefix(path, "logs/") || slices.Contains(notes, path)
}
