package gitdir

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/fspath"
)

// A Workspace is a jj workspace whose repository lies in another. Its paths are resolved.
type Workspace struct {
	Repo string // the other's .jj/repo
	Git  string // the git directory that has the commits, if it lies outside Repo
}

// FindWorkspace returns the zero Workspace unless the checkout at the resolved path root
// is a further workspace. Like a worktree's, its repository must refer back to it.
func FindWorkspace(root string) (Workspace, error) {
	pointer := readPath(filepath.Join(root, ".jj", "repo"))
	if pointer == "" {
		return Workspace{}, nil
	}
	repo, isSound := follow(root, filepath.Join(root, ".jj"), pointer)
	relative, _ := filepath.Rel(repo, root) // both are absolute
	// The list of workspaces is a protocol buffer, in which a path is field 2.
	list := fspath.Peek(filepath.Join(repo, "workspace_store", "index"))
	isListed := slices.ContainsFunc([]string{relative, root}, func(path string) bool {
		return bytes.Contains(list, append(binary.AppendUvarint([]byte{0x12}, uint64(len(path))), path...))
	})
	if !isSound || !isListed || filepath.Base(filepath.Dir(repo)) != ".jj" {
		return Workspace{}, fmt.Errorf("%q names %q, which does not list this workspace", filepath.Join(root, ".jj", "repo"), repo)
	}
	// A run can rewrite git_target, so it counts only if it names the .git beside the repository.
	w, beside := Workspace{Repo: repo}, filepath.Join(repo, "..", "..", ".git")
	if target, _ := follow(root, repo+"/store", readPath(repo+"/store/git_target")); target == beside && fspath.IsDir(beside) {
		w.Git = beside
	}
	return w, nil
}
