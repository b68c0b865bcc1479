package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// selectProjects returns the project that s names, or else those that cover its root.
func (f File) selectProjects(s Selection) (selected []project, err error) {
	if s.Project != "" {
		return f.projectNamed(s.Project)
	}
	for _, p := range f.projects {
		covers, err := p.covers(s.Root)
		if err != nil {
			return nil, fmt.Errorf("config %q: project %q: %w", f.path, p.name, err)
		}
		if covers {
			selected = append(selected, p)
		}
	}
	return selected, nil
}

func (f File) projectNamed(name string) ([]project, error) {
	var names []string
	for _, p := range f.projects {
		if p.name == name {
			return []project{p}, nil
		}
		names = append(names, p.name)
	}
	return nil, fmt.Errorf("no project %q in the config %q; it has %q", name, f.path, names)
}

// covers reports whether a run in root belongs to the project. A symlink in the
// checkout does not count, or a provider could borrow a nested project's settings.
func (p project) covers(root string) (bool, error) {
	home, _ := os.UserHomeDir()
	own := fspath.Follow(fspath.Expand(home, p.root))
	switch {
	case !filepath.IsAbs(own.Path) || own.LinkIn(fspath.Resolve(root)) != "":
		return false, nil
	case fspath.SameFile(own.Path, root):
		return true, nil
	case p.worktrees:
		return isWorktreeOf(own.Path, fspath.Resolve(root))
	}
	return false, nil
}

// isWorktreeOf reports whether root is a linked worktree of the repository at
// projectRoot, which may be a checkout or a bare repository.
//
// If only the repository says so, that is an error. A command may have deleted
// root's .git, and the next run must not lose the project's restrictions by that.
func isWorktreeOf(projectRoot, root string) (bool, error) {
	project, _ := gitdir.Find(projectRoot)
	repository := gitdir.Layout{Common: cmp.Or(project.Common, projectRoot)}
	worktree, _ := gitdir.Find(root)
	if worktree.Kind == gitdir.Worktree && fspath.SameFile(worktree.Common, repository.Common) {
		return true, nil
	}
	for _, listed := range repository.Siblings() {
		if fspath.SameFile(listed.Checkout, root) {
			return false, fmt.Errorf("%q is one of its worktrees, but the .git there no longer says so; "+
				"run `git worktree repair` in %q, or if it is a worktree no more, delete %q", root, projectRoot, listed.Dir)
		}
	}
	return false, nil
}
