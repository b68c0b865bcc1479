package ralphint

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// gitGrants returns what a commit needs where root is a linked worktree or a
// submodule. A provider can rewrite root/.git and the files of its own git
// directory, so no grant rests on their word alone.
func gitGrants(root string) ([]core.Grant, error) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil || info.IsDir() {
		return nil, nil
	}
	target, ok := strings.CutPrefix(readPath(dotGit), "gitdir: ")
	if !ok || !info.Mode().IsRegular() {
		return nil, gitError("%q is neither a directory nor a plain gitdir file", dotGit)
	}
	gitDir, ok := pointer(root, root, target)
	if !ok {
		return nil, gitError("%q leads through a symlink in the checkout", dotGit)
	}
	commonText := readPath(gitDir + "/commondir")
	common, ok := pointer(root, gitDir, commonText)
	switch {
	case draft.Within(root, gitDir):
		if !draft.Within(root, common) {
			return nil, gitError("%q lies in the checkout but leads out to %q", gitDir, common)
		}
		return nil, nil
	case filepath.Base(filepath.Dir(gitDir)) == "worktrees" && commonText != "":
		if !ok || common != filepath.Dir(filepath.Dir(gitDir)) {
			return nil, gitError("the commondir file of %q names another repository", gitDir)
		}
		if back, ok := pointer(root, gitDir, readPath(gitDir+"/gitdir")); ok && back == dotGit {
			return worktreeGrants(gitDir, common)
		}
	case strings.Contains(filepath.ToSlash(gitDir), "/modules/"):
		worktree := cmp.Or(coreWorktree(gitDir+"/config.worktree"), coreWorktree(gitDir+"/config"))
		if back, ok := pointer(root, gitDir, worktree); ok && back == root {
			return []core.Grant{{Path: gitDir, Reason: "the submodule's repository"}}, nil
		}
	}
	return nil, gitError("%q names %q, which does not point back to this checkout", dotGit, gitDir)
}

func worktreeGrants(gitDir, common string) ([]core.Grant, error) {
	grants := []core.Grant{
		{Path: gitDir, Reason: "this worktree's index and HEAD"},
		{Path: filepath.Join(common, "objects"), Reason: "new objects"},
		{Path: filepath.Join(common, "refs"), Reason: "branches and tags"},
		{Path: filepath.Join(common, "logs"), Kind: core.KindDirectory, Reason: "reflogs"},
	}
	for _, g := range grants {
		if target := draft.Follow(g.Path).Path; target != g.Path {
			return nil, gitError("%q is a symlink to %q", g.Path, target)
		}
	}
	return grants, nil
}

func gitError(format string, args ...any) error {
	return fmt.Errorf("%w: preset git: %s; repair the checkout (git worktree repair), or drop the preset and grant paths by name",
		core.ErrGrantUnresolvable, fmt.Sprintf(format, args...))
}

// pointer resolves a path that git stored relative to dir, and reports whether
// it is free of symlinks that a provider could have planted.
func pointer(root, dir, path string) (string, bool) {
	route := draft.Follow(draft.Join(dir, path))
	return route.Path, route.LinkIn(root) == ""
}

// readPath reads a file that holds one path, which may itself hold newlines.
func readPath(path string) string { return strings.TrimRight(string(peek(path)), "\r\n") }

// coreWorktree returns core.worktree from a config file as git writes it.
func coreWorktree(file string) string {
	value := setting(file, "worktree")
	if unquoted, err := strconv.Unquote(`"` + strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`) + `"`); err == nil {
		return unquoted
	}
	return value
}
