package snapshot

import (
	"path/filepath"
	"slices"
)

// LooksLikeGitDir reports whether a directory with the given entries is a git
// directory, whatever its name.
func LooksLikeGitDir(has func(name string) bool) bool {
	return has("HEAD") && has("objects") && has("refs")
}

// gitContents records a directory inside a git directory, which a git in another
// worktree may be changing. It reads in the opposite order to that in which git
// writes, so that whatever git moves is seen in the old place or the new:
// loose refs before packed ones, refs before objects, loose objects before packs.
func (s *scanner) gitContents(at *place, names []string, earlier [][]Entry) ([]Entry, error) {
	var last []string
	names = slices.Clone(names)
	switch base := filepath.Base(at.path); {
	case hasName(names, "objects"):
		last = []string{"packed-refs", "objects"}
	case base == "objects":
		last = []string{"pack"}
	case base == "pack" || base == "reftable":
		return s.relistedContents(at, names, earlier)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(last, name) })
	entries := s.entries(at, names, earlier)
	for _, name := range last {
		entries = append(entries, s.entries(at, []string{name}, earlier)...)
	}
	return entries, nil
}

// relistedContents records a directory whose files git replaces with others of new
// names. It starts again if the names change meanwhile.
func (s *scanner) relistedContents(at *place, names []string, earlier [][]Entry) ([]Entry, error) {
	for attempt := 1; ; attempt++ {
		entries := s.entries(at, names, earlier)
		namesNow, err := sortedNames(at.dir)
		if err != nil || slices.Equal(names, namesNow) || attempt == maxAttempts {
			return entries, err
		}
		names = namesNow
	}
}
