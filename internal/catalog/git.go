package catalog

import (
	"fmt"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

var gitPreset = Preset{
	Name: "git", Measured: "git 2.39", Programs: []string{"git"}, Find: gitCommitNeeds, GrantedWhole: true,
	Summary: "In a linked worktree: the repository's `worktrees/NAME`, `objects`, `refs` and `logs`. In a submodule: `modules/NAME`",
}

// gitCommitNeeds returns what a commit needs in a linked worktree or a submodule.
func gitCommitNeeds(site Site) ([]Need, error) {
	layout, err := gitdir.Find(site.Root)
	switch {
	case err != nil:
		return nil, gitError(err)
	case layout.Kind == gitdir.Submodule:
		return []Need{{Path: layout.Dir, Reason: "the submodule's repository"}}, nil
	case layout.Kind != gitdir.Worktree:
		return nil, nil
	}
	needs := []Need{
		{Path: layout.Dir, Reason: "this worktree's index and HEAD"},
		{Path: filepath.Join(layout.Common, "objects"), Reason: "new objects"},
		{Path: filepath.Join(layout.Common, "refs"), Reason: "branches and tags"},
		{Path: filepath.Join(layout.Common, "logs"), IfMissing: CreateDir, Reason: "reflogs"},
	}
	for _, need := range needs {
		if target := fspath.Resolve(need.Path); target != need.Path {
			return nil, gitError(fmt.Errorf("%q is a symlink to %q", need.Path, target))
		}
	}
	return needs, nil
}

func gitError(cause error) error {
	return fmt.Errorf("%w: preset git: %w; repair the checkout (git worktree repair), or drop the preset and grant paths by name",
		core.ErrGrantUnresolvable, cause)
}
