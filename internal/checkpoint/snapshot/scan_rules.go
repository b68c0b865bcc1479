package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/ignore"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/fspath"
)

// maxIgnoreFile bounds how much of an ignore file is read.
const maxIgnoreFile = 1 << 20

// rules is what git would ignore in one directory. A nil *rules ignores nothing.
type rules struct {
	files   *ignore.Rules
	names   []string // that lead from the top of the repository to the directory
	ignored bool     // the directory is, or one above it
	index   func() []gitfile.IndexEntry
	unset   bool // the directory lies above the checkout, and belongs to no repository
}

// rulesAbove returns the rules for the parent of root. They matter if root is
// only a part of a repository.
func (s *scanner) rulesAbove(root string) *rules {
	none := &rules{files: new(ignore.Rules).With(s.GlobalIgnore, 0), index: func() []gitfile.IndexEntry { return nil }, unset: true}
	var above []string
	for dir := root; !hasDotGit(dir); {
		if dir == filepath.Dir(dir) {
			return none
		}
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	r := none
	for i, dir := range slices.Backward(above) {
		if i == len(above)-1 {
			r = repositoryRules(dir, s.GlobalIgnore)
		} else {
			r = r.below(filepath.Base(dir))
		}
		r.files = r.files.With(fspath.Peek(filepath.Join(dir, ".gitignore")), len(r.names))
	}
	// A repository that ignores the whole root, as one of dotfiles may, has no say.
	if r.below(filepath.Base(root)).ignored {
		return none
	}
	return r
}

func hasDotGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// repositoryRules returns the rules at the top of a repository, before its
// .gitignore is read. A .git file is believed without a check, since what it
// leads to only decides how much is saved.
func repositoryRules(top string, global []byte) *rules {
	gitDir := filepath.Join(top, ".git")
	if target, isPointer := strings.CutPrefix(peekLine(gitDir), "gitdir: "); isPointer {
		gitDir = fspath.Join(top, target)
	}
	commonDir := fspath.Join(gitDir, peekLine(gitDir+"/commondir"))
	return &rules{
		files: new(ignore.Rules).With(global, 0).With(fspath.Peek(commonDir+"/info/exclude"), 0),
		index: sync.OnceValue(func() []gitfile.IndexEntry {
			entries, _ := gitfile.ReadIndex(func(name string) ([]byte, error) {
				return nofollow.ReadPath(filepath.Join(fspath.Resolve(gitDir), name), maxRead)
			})
			return entries
		}),
	}
}

func peekLine(path string) string { return strings.TrimRight(string(fspath.Peek(path)), "\r\n") }

// below returns the rules for a subdirectory, before its own files are read.
func (r *rules) below(name string) *rules {
	if r == nil {
		return nil
	}
	if r.unset {
		return &rules{files: r.files, index: r.index}
	}
	names := append(slices.Clip(r.names), name)
	return &rules{files: r.files, names: names, ignored: r.ignored || r.files.Match(names, true), index: r.index}
}

// enter adds what the directory's own entries say.
func (r *rules) enter(at *place, names []string, global []byte) *rules {
	if r == nil {
		return nil
	}
	if hasName(names, ".git") {
		r = repositoryRules(at.path, global)
	}
	if hasName(names, ".gitignore") {
		text, _ := nofollow.ReadFile(at.dir, ".gitignore", maxIgnoreFile) // if it is unreadable, more is saved
		r.files = r.files.With(text, len(r.names))
	}
	return r
}

// leavesOut reports whether the directory is ignored, and holds nothing tracked.
func (r *rules) leavesOut() bool {
	return r != nil && r.ignored && !r.tracks(strings.Join(r.names, "/"))
}

// leavesOutFile reports whether a file of the directory is ignored and untracked.
func (r *rules) leavesOutFile(name string) bool {
	if r == nil || r.unset {
		return false
	}
	names := append(slices.Clip(r.names), name)
	return (r.ignored || r.files.Match(names, false)) && !r.tracks(strings.Join(names, "/"))
}

// tracks reports whether the index has path, or anything below it.
func (r *rules) tracks(path string) bool {
	index := r.index()
	byPath := func(e gitfile.IndexEntry, path string) int { return strings.Compare(e.Path, path) }
	_, itself := slices.BinarySearchFunc(index, path, byPath)
	next, _ := slices.BinarySearchFunc(index, path+"/", byPath)
	return itself || (next < len(index) && strings.HasPrefix(index[next].Path, path+"/"))
}
