package catalog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

var gitPreset = Preset{
	Name: "git", Measured: "git 2.39", Programs: []string{"git"}, InDev: true, IsRepository: true,
	Find: gitNeeds(commitNeeds), Aftermath: gitLeftovers,
	Summary: "What a commit needs. In a linked worktree: the repository's `worktrees/NAME`, `objects`, `refs`, `reftable` and `logs`. " +
		"In a submodule: `modules/NAME`",
}

var gitAllPreset = Preset{
	Name: "git-all", Measured: "git 2.39", Programs: []string{"git"}, InDev: true, IsRepository: true,
	Find: gitNeeds(wholeGitDirectory), Protects: gitProtections,
	Summary: "What all of git needs. In a linked worktree or a submodule: the whole git directory",
}

const sharedByWorktrees = "; every worktree shares them, and the command can delete them"

// gitNeeds returns a Find. An ordinary repository needs nothing and a submodule
// its own git directory, so the presets differ only in a linked worktree.
func gitNeeds(inWorktree func(layout gitdir.Layout, root string) ([]Need, error)) func(Site) ([]Need, error) {
	return func(site Site) ([]Need, error) {
		layout, err := gitdir.Find(site.Root)
		switch {
		case err != nil:
			return nil, gitError(err)
		case layout.Kind == gitdir.Submodule:
			return []Need{{Path: layout.Dir, Reason: "the submodule's repository"}}, nil
		case layout.Kind == gitdir.Worktree:
			return inWorktree(layout, site.Root)
		}
		return nil, nil
	}
}

// commitNeeds returns what a commit needs.
func commitNeeds(layout gitdir.Layout, _ string) ([]Need, error) {
	needs := []Need{
		{Path: layout.Dir, Reason: "this worktree's index and HEAD"},
		{Path: filepath.Join(layout.Common, "objects"), Reason: "all commits and files" + sharedByWorktrees},
		{Path: filepath.Join(layout.Common, "refs"), Reason: "branches and tags" + sharedByWorktrees},
		{Path: filepath.Join(layout.Common, "reftable"), IfMissing: Skip, Reason: "branches, tags and reflogs" + sharedByWorktrees},
		{Path: filepath.Join(layout.Common, "logs"), IfMissing: CreateDir, Reason: "reflogs"},
	}
	for _, need := range needs {
		if target := fspath.Resolve(need.Path); target != need.Path {
			return nil, gitError(fmt.Errorf("%q is a symlink to %q", need.Path, target))
		}
	}
	return needs, nil
}

// wholeGitDirectory returns the directory that the worktrees share.
func wholeGitDirectory(layout gitdir.Layout, root string) ([]Need, error) {
	if holdsCheckouts(layout, root) {
		return nil, fmt.Errorf("%w: preset git-all: the git directory %q holds checkouts, which it would open too; "+
			"move them beside it (git worktree move), or make do with the preset git", core.ErrGrantTooBroad, layout.Common)
	}
	return []Need{{Path: layout.Common, Reason: "the history and settings of the repository" + sharedByWorktrees}}, nil
}

// holdsCheckouts recognises a bare repository with its worktrees inside it.
func holdsCheckouts(layout gitdir.Layout, root string) bool {
	return fspath.Holds(layout.Common, root) ||
		slices.ContainsFunc(layout.Siblings(), func(s gitdir.Sibling) bool { return fspath.Holds(layout.Common, s.Checkout) })
}

// gitProtections keeps what is not this checkout's own out of the grant of a
// whole git directory.
func gitProtections(site Site) (protected []core.Protection, variables []Variable) {
	if needs, _ := gitNeeds(wholeGitDirectory)(site); len(needs) == 0 {
		return nil, nil
	}
	layout, _ := gitdir.Find(site.Root)
	protect := func(path, reason string) {
		// Protection follows a symlink, and an earlier run could have planted one.
		if fspath.Resolve(path) == path {
			protected = append(protected, core.Protection{Path: path, Optional: true, Reason: "git-all: " + reason})
		}
	}
	protect(filepath.Join(layout.Common, "hooks"), "hooks, which git runs later, unconfined")
	if layout.Kind == gitdir.Worktree {
		for _, name := range []string{"HEAD", "index"} {
			protect(filepath.Join(layout.Common, name), "the main checkout's "+name+"; on Linux only until git replaces it from there")
		}
	}
	for _, sibling := range layout.Siblings() {
		// One in this checkout is the command's own, and git may prune one that is gone.
		if !fspath.Holds(site.Root, sibling.Checkout) && fspath.IsDir(sibling.Checkout) {
			protect(sibling.Dir, "another worktree's HEAD and index")
			variables = []Variable{keepReflogs(site)}
		}
	}
	return protected, variables
}

// keepReflogs stops git gc from expiring reflogs. For that it would lock the HEAD
// of every worktree, and give up at a protected one. The variable is the one that
// `git -c` sets: some providers drop GIT_CONFIG_KEY_0 as a secret, which breaks git.
func keepReflogs(site Site) Variable {
	const name = "GIT_CONFIG_PARAMETERS"
	const settings = "'gc.reflogExpire=never' 'gc.reflogExpireUnreachable=never' 'maintenance.reflog-expire.enabled=false' "
	return Variable{
		Name:   name,
		Value:  strings.TrimSpace(settings + site.Env.Get(name)),
		Reason: "git gc cannot expire the reflogs of protected worktrees",
	}
}

// gitLeftovers warns of a marker that git could not delete. To delete any ref,
// git locks packed-refs in the common directory, which the narrow preset leaves out.
func gitLeftovers(site Site, writable func(string) bool) (notices []string) {
	layout, err := gitdir.Find(site.Root)
	if err != nil || layout.Kind != gitdir.Worktree || writable(layout.Common) {
		return nil
	}
	for _, marker := range []struct{ name, command string }{{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}} {
		if !fspath.IsMissing(filepath.Join(layout.Dir, marker.name)) {
			notices = append(notices, fmt.Sprintf("git has left %s, which it cannot delete with the preset git alone, so amend, merge and switch will fail; "+
				"unless a %s is under way, run `git %[2]s --quit` outside contain, and use --with git-all from now on", marker.name, marker.command))
		}
	}
	return notices
}

func gitError(cause error) error {
	return fmt.Errorf("%w: preset git: %w; repair the checkout (git worktree repair), or drop the preset and grant paths by name",
		core.ErrGrantUnresolvable, cause)
}
