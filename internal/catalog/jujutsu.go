package catalog

import (
	"fmt"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/gitdir"
)

var jujutsuPreset = Preset{
	Name: "jj", Measured: "jj 0.40", Programs: []string{"jj"}, InDev: true, IsRepository: true, Find: jujutsuNeeds,
	Summary: "In a further workspace: the repository's `store`, `index`, `op_store` and `op_heads`, and git's `objects`, `refs` and `logs`",
}

func jujutsuNeeds(site Site) (needs []Need, err error) {
	workspace, err := gitdir.FindWorkspace(site.Root)
	if err != nil {
		return nil, fmt.Errorf("%w: preset jj: %w; add the workspace again with jj 0.40 or later, or grant paths by name", core.ErrGrantUnresolvable, err)
	}
	add := func(dir string, names ...string) {
		for _, name := range names {
			if dir != "" {
				needs = append(needs, Need{Path: filepath.Join(dir, name), IfMissing: Skip, Reason: "the history that jj's workspaces share"})
			}
		}
	}
	add(workspace.Repo, "store", "index", "op_store", "op_heads")
	add(workspace.Git, "objects", "refs", "reftable", "logs")
	return needs, nil
}
