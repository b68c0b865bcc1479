// Package rebuildable proves that a directory holds nobody's work, so that a
// checkpoint may leave it out. What cannot be proved is saved.
package rebuildable

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// otherSystems are the marks of version control whose tracked files git cannot list.
var otherSystems = []string{".jj", ".hg", ".svn", ".bzr", ".pijul", ".fslckout", ".sl"}

// A Prover judges the directories of one scan. It may be used in parallel.
type Prover struct {
	git          *git.Git
	repositories sync.Map // from a top level to a func() repository
}

// NewProver returns a prover that asks g which files are tracked.
func NewProver(g *git.Git) *Prover { return &Prover{git: g} }

// Prove reports whether dir can be made again, and by which command. That is so if
// the catalogue knows its name and marker, and it holds no tracked file, no git hooks
// and no repository. The command is "" if none is needed.
func (p *Prover) Prove(dir string) (command string, proven bool) {
	name := filepath.Base(dir)
	for _, kind := range catalog.Rebuildables {
		if !slices.Contains(kind.Names, name) || !hasMarker(kind, dir) {
			continue
		}
		if p.mayHoldWork(dir) || holdsRepository(dir) {
			return "", false
		}
		for _, recipe := range kind.Recipes {
			if recipe.IfBeside == "" || exists(filepath.Dir(dir), recipe.IfBeside) {
				return strings.ReplaceAll(recipe.Command, "%s", name), true
			}
		}
		return "", true
	}
	return "", false
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func hasMarker(kind catalog.Rebuildable, dir string) bool {
	if kind.Beside != "" {
		return exists(filepath.Dir(dir), kind.Beside)
	}
	return slices.ContainsFunc(list(dir), func(entry os.DirEntry) bool {
		matched, _ := path.Match(kind.Inside, entry.Name()) // the catalogue's patterns are well formed
		return matched
	})
}

// list is os.ReadDir without the sorting. What cannot be read could not be saved either.
func list(dir string) []os.DirEntry {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1)
	return entries
}

func holdsRepository(dir string) bool {
	return slices.ContainsFunc(list(dir), func(entry os.DirEntry) bool {
		isRepository := entry.Name() == ".git" || slices.Contains(otherSystems, entry.Name())
		return isRepository || (entry.IsDir() && holdsRepository(filepath.Join(dir, entry.Name())))
	})
}

// A repository is what git says of a checkout.
type repository struct {
	isKnown bool
	paths   []string // that it tracks or takes hooks from: sorted, and relative to its top
}

// mayHoldWork asks the nearest repository above dir.
func (p *Prover) mayHoldWork(dir string) bool {
	for top := range fspath.Upward(filepath.Dir(dir)) {
		if exists(top, ".git") {
			read, _ := p.repositories.LoadOrStore(top, sync.OnceValue(func() repository { return p.read(top) }))
			return read.(func() repository)().mayUse(strings.TrimPrefix(dir[len(top):], "/"))
		}
		if slices.ContainsFunc(otherSystems, func(mark string) bool { return exists(top, mark) }) {
			return true
		}
	}
	return false
}

func (r repository) mayUse(dir string) bool {
	i, _ := slices.BinarySearch(r.paths, dir+"/")
	return !r.isKnown || (i < len(r.paths) && strings.HasPrefix(r.paths[i], dir+"/"))
}

func (p *Prover) read(top string) repository {
	layout, err := gitdir.Find(top)
	if err != nil {
		return repository{}
	}
	config, isRead := fspath.Peek(layout.Common+"/config"), true
	index, err := p.git.Index(git.Copy{Format: git.FormatOf(config), Objects: layout.Common + "/objects", Files: func(yield func(string, []byte) bool) {
		for _, entry := range list(layout.Dir) {
			if git.IsIndexFile(entry.Name()) && entry.Type().IsRegular() {
				data, err := os.ReadFile(filepath.Join(layout.Dir, entry.Name()))
				isRead = isRead && err == nil
				if !yield(entry.Name(), data) {
					return
				}
			}
		}
	}})
	paths := index.Paths()
	if err == nil && bytes.Contains(bytes.ToLower(config), []byte("hookspath")) {
		var settings git.Settings
		settings, err = p.git.Settings(config)
		for _, hooks := range settings["core.hookspath"] {
			paths = append(paths, strings.TrimPrefix(filepath.Clean(fspath.Join(top, hooks)), top+"/")+"/")
		}
		slices.Sort(paths)
	}
	return repository{isKnown: isRead && err == nil, paths: paths}
}
