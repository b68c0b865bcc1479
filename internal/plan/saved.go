package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// ToSave returns what a checkpoint of the run has to hold: all that the run could
// change, but for what the catalogue knows a tool to make again. It may walk a store.
func (p Plan) ToSave() checkpoint.Request {
	layout, _ := gitdir.Find(p.Root) // a git directory that cannot be trusted is not granted either
	request := checkpoint.Request{
		Root: p.Root, Command: p.Args, GitDir: layout.Dir, CommonDir: layout.Common,
		RunsLater: p.runsLaterInState(), Budget: p.CheckpointBudget, IsAgent: Hooks(p, "").IsAgent,
	}
	if workspace, _ := gitdir.FindWorkspace(p.Root); workspace.Repo != "" && p.Covers(workspace.Repo+"/store") {
		request.Granted, request.CommonDir = []string{filepath.Dir(workspace.Repo)}, cmp.Or(request.CommonDir, workspace.Git)
	}
	for _, g := range p.Grants {
		switch {
		case g.Kind == core.KindDevice:
		case g.Origin == core.OriginFlag || g.Origin == core.OriginConfig:
			request.Granted = append(request.Granted, g.Path)
		case g.Origin == core.OriginBinding && !catalog.IsInUserCache(p.Env, g.Path):
			request.States = append(request.States, change.State{Path: g.Path, Provider: cmp.Or(g.From, p.Binding.Name)})
		}
	}
	for _, preset := range p.presets {
		for _, path := range preset.Irreplaceable(p.site()) {
			if p.Covers(path) {
				request.States = append(request.States, change.State{Path: path})
			}
		}
	}
	request.Excluded = slices.Clone(p.NoSave)
	for _, entry := range config.SourceOf(p.Options).NoSave {
		request.Excluded = append(request.Excluded, fspath.Join(p.Root, p.Env.Expand(entry.Path)))
	}
	for _, protection := range p.Policy.Restrictions().Protected {
		// A repository is saved whole, so that it can be rebuilt.
		if !protection.Optional && (layout.Common == "" || !fspath.Within(layout.Common, protection.Path)) {
			request.Excluded = append(request.Excluded, protection.Path)
		}
	}
	for _, path := range p.unchangeable() {
		if layout.Common == "" || !fspath.Within(layout.Common, path) {
			request.Excluded = append(request.Excluded, path)
		}
	}
	for i, path := range request.Excluded {
		request.Excluded[i] = fspath.Resolve(path)
	}
	return request
}

// runsLaterInState lists the files that run later in each provider's state, if the command can write them.
func (p Plan) runsLaterInState() (rows []catalog.RunsLater) {
	for _, b := range catalog.Bindings {
		files := catalog.RunsLaterInState(b.Name)
		if len(files) == 0 {
			continue
		}
		state := fspath.Resolve(b.Write[0].In(p.Env))
		for _, row := range files {
			names := []string{row.Path}
			if strings.Contains(row.Path, "*") && p.Covers(state) {
				names, _ = fs.Glob(os.DirFS(state), row.Path) // the catalogue's patterns are well formed
			}
			for _, name := range names {
				row.Path = filepath.Join(state, name)
				if p.Covers(row.Path) && !fspath.Within(p.Root, row.Path) && !strings.Contains(name, "*") {
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

// checkSaving refuses what would leave a checkpoint with less than the user expects.
func (p *planner) checkSaving() error {
	if p.CheckpointBudget < 0 {
		return fmt.Errorf("the budget for checkpoints (%d bytes) may not be negative", p.CheckpointBudget)
	}
	for _, path := range p.NoSave {
		if !filepath.IsAbs(path) || fspath.Within(fspath.Resolve(path), p.Root) {
			return fmt.Errorf("cannot go without saving %q: name an absolute path that does not hold the checkout, or turn the checkpoint off", path)
		}
	}
	return nil
}
