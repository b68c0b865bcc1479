package gitstate

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// A Reader reads snapshots, and has git read the git directories in them. It is
// for one goroutine.
type Reader struct {
	*snapshot.Reader
	Git *git.Git
	// GitErr is the first error, such as a full disk, that kept git from being asked.
	GitErr error

	refs   []knownRefs
	staged map[pack.Hash]pack.Hash // from an index's bytes to what it lists
}

// knownRefs is what git has said of one state of a directory.
type knownRefs struct {
	format git.Format
	dir    snapshot.Entry
	State
}

// NewReader returns a reader whose exported fields are still to be set.
func NewReader() *Reader {
	return &Reader{staged: map[pack.Hash]pack.Hash{}}
}

// answered reports whether git gave an answer.
func (r *Reader) answered(err error) bool {
	if !errors.Is(err, git.ErrFailed) {
		r.GitErr = cmp.Or(r.GitErr, err)
	}
	return err == nil
}

// A State is the refs of one worktree's directory.
type State struct {
	git.Refs
	// IsSound is not set if there is no git, or git could not work with these files.
	IsSound bool
}

// refFiles are all that git needs to read refs.
var refFiles = [...]string{"HEAD", "refs", "packed-refs", "reftable", "logs/" + git.Stash}

// RefsDiffer reports whether two states of a directory may have different refs.
func (r *Reader) RefsDiffer(a, b snapshot.Entry) bool {
	return slices.ContainsFunc(refFiles[:], func(file string) bool { return r.Differ(r.Find(a, file), r.Find(b, file)) })
}

// Format returns that of one state of a repository.
func (r *Reader) Format(repo string, state snapshot.Entry) git.Format {
	config, _ := r.ReadFile(repo+"/config", r.Find(state, "config")) // without one, git takes the defaults
	return git.FormatOf(config)
}

// Refs reads the refs in one state of a worktree's directory. If that does not exist, it has none.
func (r *Reader) Refs(format git.Format, dir string, state snapshot.Entry) State {
	if !state.IsDir() {
		return State{IsSound: true}
	}
	for _, known := range r.refs {
		if known.format == format && !r.RefsDiffer(known.dir, state) {
			return known.State
		}
	}
	files, isRegular := map[string][]byte{}, true
	for _, name := range refFiles {
		r.Walk(name, r.Find(state, name), func(name string, e snapshot.Entry) bool {
			if IsIgnoredAmongRefs(name) {
				return false
			}
			if e.IsFile() {
				files[name], _ = r.ReadFile(dir+"/"+name, e) // the reader keeps the error
			}
			isLoose := !format.Reftable && (name == "HEAD" || strings.HasPrefix(name, "refs"))
			isRegular = isRegular && (e.IsDir() || (e.IsFile() && e.Mode&0o400 != 0 && (!isLoose || IsRefFile(files[name]))))
			return true
		})
	}
	var read State
	hasRefsDir := r.Find(state, "refs").IsDir() || r.Find(state, "commondir").IsFile()
	if isRegular && hasRefsDir && files["HEAD"] != nil {
		refs, err := r.Git.Refs(git.Copy{Format: format, Files: maps.All(files)})
		read = State{Refs: refs, IsSound: r.answered(err)}
	}
	if r.GitErr == nil {
		const most = 16
		r.refs = append(r.refs[max(len(r.refs)-most, 0):], knownRefs{format, state, read})
	}
	return read
}

// IsIgnoredAmongRefs reports whether git passes over a file with this name.
func IsIgnoredAmongRefs(file string) bool {
	return strings.HasPrefix(path.Base(file), ".") || strings.HasSuffix(file, ".lock")
}

// IsRefFile reports whether text could be that of a loose ref.
func IsRefFile(text []byte) bool {
	id := bytes.TrimSpace(text)
	isID := (len(id) == 40 || len(id) == 64) && len(bytes.Trim(id, "0123456789abcdef")) == 0
	return isID || bytes.HasPrefix(text, []byte(git.Symbolic+"refs/"))
}

// Names returns the refs that any of the states has, sorted.
func Names(states ...State) (names []string) {
	for _, state := range states {
		names = slices.AppendSeq(names, maps.Keys(state.Values))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Index returns what one state of a worktree's directory has staged, and whether git could tell.
func (r *Reader) Index(g *Repo, format git.Format, dir string, state snapshot.Entry) (git.Index, bool) {
	files := map[string][]byte{}
	for _, e := range r.List(state) {
		if git.IsIndexFile(e.Name) && e.IsFile() {
			files[e.Name], _ = r.ReadFile(dir+"/"+e.Name, e) // the reader keeps the error
		}
	}
	index, err := r.Git.Index(git.Copy{Format: format, Files: maps.All(files), Objects: g.Path + "/objects"})
	return index, r.answered(err)
}

// SameIndex reports whether two states of a worktree's directory have the same things
// staged. Git rewrites the index to refresh timestamps, even for "git status".
func (r *Reader) SameIndex(g *Repo, format git.Format, dir string, a, b snapshot.Entry) bool {
	fileA, fileB := r.Find(a, "index"), r.Find(b, "index")
	if snapshot.Same(fileA, fileB) || fileA.Type != nofollow.Regular || fileB.Type != nofollow.Regular || fileA.Mode != fileB.Mode {
		return snapshot.Same(fileA, fileB)
	}
	staged := func(file, state snapshot.Entry) pack.Hash {
		if _, isKnown := r.staged[file.Hash]; !isKnown {
			index, isRead := r.Index(g, format, dir, state)
			raw, _ := r.ReadFile(dir+"/index", file) // the reader keeps the error
			if !isRead || !format.IsIntactIndex(raw) {
				return file.Hash
			}
			r.staged[file.Hash] = sha256.Sum256([]byte(index))
		}
		return r.staged[file.Hash]
	}
	return fileA.IsFile() && fileB.IsFile() && staged(fileA, a) == staged(fileB, b)
}

// Settings returns those in a config file, which may not exist, and whether git could read it.
func (r *Reader) Settings(file string, e snapshot.Entry) (git.Settings, bool) {
	text, err := r.ReadFile(file, e)
	if err != nil {
		return nil, !e.Exists()
	}
	settings, err := r.Git.Settings(text)
	return settings, r.answered(err)
}

// Lines returns those of a log, or of another file that is a list.
func (r *Reader) Lines(file string, e snapshot.Entry) []string {
	text, _ := r.ReadFile(file, e) // a missing file has none
	return slices.Collect(strings.Lines(string(text)))
}

// Without returns the items of a that b lacks.
func Without(a, b []string) (rest []string) {
	inB := make(map[string]bool, len(b))
	for _, item := range b {
		inB[item] = true
	}
	for _, item := range a {
		if !inB[item] {
			rest = append(rest, item)
		}
	}
	return rest
}
