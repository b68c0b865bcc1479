package git

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	// Stash is the ref whose log is the list of stashes.
	Stash = "refs/stash"
	// Symbolic begins the value of a ref that names another.
	Symbolic = "ref: "

	mostStashes = 2000
)

// Refs is what a git directory's refs say.
type Refs struct {
	// Values has an object's id, or Symbolic and a name, for HEAD and every ref.
	Values map[string]string
	// Stashes are ids, oldest first.
	Stashes []string
}

// Branch returns the ref that is checked out, or "".
func (r Refs) Branch() string {
	branch, isSymbolic := strings.CutPrefix(r.Values["HEAD"], Symbolic)
	if !isSymbolic {
		return ""
	}
	return branch
}

// Refs reads a copy of HEAD, the refs and the stash's log. It needs no objects.
func (g *Git) Refs(c Copy) (Refs, error) {
	s, err := g.newStandIn(c)
	if err != nil {
		return Refs{}, err
	}
	defer s.remove()
	args := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}
	if c.Reftable {
		args = append(args, "--include-root-refs") // elsewhere those are plain files
	}
	out, err := s.run(nil, args...)
	if err != nil {
		return Refs{}, err
	}
	refs := Refs{Values: map[string]string{}}
	for line := range strings.Lines(out) {
		switch fields := strings.Fields(line); len(fields) {
		case 2:
			refs.Values[fields[0]] = fields[1]
		case 3:
			refs.Values[fields[0]] = Symbolic + fields[2]
		}
	}
	delete(refs.Values, "ORIG_HEAD") // git's own note, which changes with most commands
	if refs.Values["HEAD"] == "" {
		refs.Values["HEAD"], err = s.head(c.Format)
	}
	if refs.Values[Stash] != "" {
		refs.Stashes = s.stashes()
	}
	return refs, err
}

func (s *standIn) head(format Format) (string, error) {
	if !format.Reftable {
		text, err := os.ReadFile(s.dir + "/HEAD")
		return strings.TrimSpace(string(text)), err
	}
	if branch, err := s.run(nil, "symbolic-ref", "HEAD"); err == nil {
		return Symbolic + strings.TrimSpace(branch), nil
	}
	id, err := s.run(nil, "rev-parse", "--verify", "HEAD")
	return strings.TrimSpace(id), err
}

// stashes asks for more than there are, and takes what git prints before it gives
// up. "git stash list" would skip those whose objects are gone.
func (s *standIn) stashes() []string {
	args := []string{"rev-parse"}
	for i := range mostStashes {
		args = append(args, fmt.Sprintf("%s@{%d}", Stash, i))
	}
	out, err := s.run(nil, args...)
	ids := slices.DeleteFunc(strings.Fields(out), func(word string) bool { return strings.HasPrefix(word, Stash) })
	// One past the end, git may print the value that the ref had before its log begins.
	var count int
	if _, rest, found := strings.Cut(fmt.Sprint(err), " only has "); found {
		_, _ = fmt.Sscan(rest, &count) // it is a number
		ids = ids[:min(count, len(ids))]
	}
	slices.Reverse(ids)
	return ids
}

// An Index is what git lists of one: a NUL after each entry, and a tab before its path.
type Index string

// Index reads a copy of an index, and of the shared one that it may build on.
func (g *Git) Index(c Copy) (Index, error) {
	s, err := g.newStandIn(c)
	if err != nil {
		return "", err
	}
	defer s.remove()
	out, err := s.run(nil, "ls-files", "--stage", "-v", "-z")
	return Index(out), err
}

// Paths returns the tracked paths, sorted.
func (index Index) Paths() (paths []string) {
	for entry := range strings.SplitSeq(string(index), "\x00") {
		if _, path, found := strings.Cut(entry, "\t"); found {
			paths = append(paths, path)
		}
	}
	return paths
}

// Settings are the values of a config file's keys, such as "core.hookspath". Only
// the middle part of a key of three keeps its case.
type Settings map[string][]string

// Settings reads the text of a config file, without the files that it includes.
func (g *Git) Settings(config []byte) (Settings, error) {
	settings := Settings{}
	if len(config) == 0 {
		return settings, nil
	}
	s, err := g.newStandIn(Copy{})
	if err != nil {
		return nil, err
	}
	defer s.remove()
	out, err := s.run(config, "config", "--file", "-", "--no-includes", "--list", "-z")
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, _ := strings.Cut(entry, "\n"); key != "" {
			settings[key] = append(settings[key], cmp.Or(value, "true"))
		}
	}
	return settings, err
}
