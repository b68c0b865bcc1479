// Package gitdir finds a checkout's git directories, without running git.
//
// A contained command can rewrite the checkout's .git file and the files in its
// own git directory. So a directory outside the checkout is trusted only if it
// refers back to the checkout.
package gitdir

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/contain/contain/internal/fspath"
)

// Kind says how a checkout is joined to its repository.
type Kind int

// The kinds of checkout.
const (
	None      Kind = iota // it has no .git
	Inside                // the repository lies in the checkout
	Worktree              // a linked worktree
	Submodule             // the repository lies in a superproject's
)

// A Layout is where a checkout's git state lies. Its paths are resolved.
type Layout struct {
	Kind   Kind
	Dir    string // this checkout's own HEAD and index
	Common string // objects, refs, config and hooks; the same as Dir, except in a linked worktree
}

// Find returns the layout of the checkout at the resolved path root. An error
// means that its .git cannot be trusted.
func Find(root string) (Layout, error) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil {
		return Layout{Kind: None}, nil
	}
	if info.IsDir() {
		return Layout{Kind: Inside, Dir: dotGit, Common: dotGit}, nil
	}
	target, isPointer := strings.CutPrefix(readPath(dotGit), "gitdir: ")
	if !isPointer || !info.Mode().IsRegular() {
		return Layout{}, fmt.Errorf("%q is neither a directory nor a plain gitdir file", dotGit)
	}
	dir, sound := follow(root, root, target)
	if !sound {
		return Layout{}, fmt.Errorf("%q leads through a symlink in the checkout", dotGit)
	}
	return check(root, dir)
}

// check verifies the git directory that root's .git file names.
func check(root, dir string) (Layout, error) {
	dotGit := filepath.Join(root, ".git")
	commonText := readPath(dir + "/commondir")
	common, commonIsSound := follow(root, dir, commonText)
	pointsBack := func(stored, want string) bool {
		back, sound := follow(root, dir, stored)
		return sound && fspath.SameEntry(back, want)
	}
	switch {
	case fspath.Holds(root, dir):
		if !fspath.Holds(root, common) {
			return Layout{}, fmt.Errorf("%q lies in the checkout but leads out to %q", dir, common)
		}
		return Layout{Kind: Inside, Dir: dir, Common: common}, nil
	case filepath.Base(filepath.Dir(dir)) == "worktrees" && commonText != "":
		repository := filepath.Dir(filepath.Dir(dir))
		if !commonIsSound || !fspath.SameEntry(common, repository) {
			return Layout{}, fmt.Errorf("the commondir file of %q names another repository", dir)
		}
		if pointsBack(readPath(dir+"/gitdir"), dotGit) {
			return Layout{Kind: Worktree, Dir: dir, Common: repository}, nil
		}
	case strings.Contains(filepath.ToSlash(dir), "/modules/"):
		if pointsBack(cmp.Or(coreWorktree(dir+"/config.worktree"), coreWorktree(dir+"/config")), root) {
			return Layout{Kind: Submodule, Dir: dir, Common: dir}, nil
		}
	}
	return Layout{}, fmt.Errorf("%q names %q, which does not point back to this checkout", dotGit, dir)
}

// TopLevel returns the nearest directory at or above the resolved path that has
// a .git, or "".
func TopLevel(path string) string {
	for dir := range fspath.Upward(path) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// A Sibling is another linked worktree of the same repository.
type Sibling struct {
	Dir      string // its own git directory
	Checkout string // as its git directory claims; nothing has checked this
}

// Siblings lists the repository's linked worktrees, except l's own.
func (l Layout) Siblings() (siblings []Sibling) {
	entries, _ := os.ReadDir(filepath.Join(l.Common, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(l.Common, "worktrees", entry.Name())
		if entry.IsDir() && !fspath.SameEntry(dir, l.Dir) {
			dotGit := fspath.Resolve(fspath.Join(dir, readPath(dir+"/gitdir")))
			siblings = append(siblings, Sibling{Dir: dir, Checkout: filepath.Dir(dotGit)})
		}
	}
	return siblings
}

// follow resolves a path that git stored relative to dir. It is sound if it is
// free of symlinks that a command could have planted in root.
func follow(root, dir, stored string) (path string, sound bool) {
	route := fspath.Follow(fspath.Join(dir, stored))
	return route.Path, route.LinkIn(root) == ""
}

// readPath reads a file that holds one path, which may itself hold newlines.
func readPath(path string) string { return strings.TrimRight(string(fspath.Peek(path)), "\r\n") }

// coreWorktree returns core.worktree from a config file as git writes it.
func coreWorktree(file string) string {
	value := fspath.PeekSetting(file, "worktree")
	if unquoted, err := strconv.Unquote(`"` + strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`) + `"`); err == nil {
		return unquoted
	}
	return value
}
