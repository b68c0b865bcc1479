package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

const worktreeFlag = "--worktree"

// OtherWorktrees says what to keep read-only for an agent that is told to work in a
// worktree of its own. It makes that in the checkout, where other agents have theirs.
func OtherWorktrees(c Call) (protected []core.Protection, variables []Variable) {
	name, isAsked := askedWorktree(c)
	if !isAsked {
		return nil, nil
	}
	layout, err := gitdir.Find(c.Root)
	if err != nil || layout.Kind == gitdir.None {
		return nil, nil
	}
	for _, sibling := range layout.Siblings() {
		isOwn := name != "" && isWorktreeNamed(sibling.Checkout, name) || fspath.Within(sibling.Checkout, fspath.Resolve(c.Env.Abs(".")))
		if isOwn || !fspath.IsDir(sibling.Checkout) || fspath.Within(sibling.Checkout, c.Root) {
			continue
		}
		for _, path := range []string{sibling.Checkout, sibling.Dir} {
			// Protection follows a symlink, and an earlier run could have planted one.
			if c.Writable(path) && fspath.Resolve(path) == path {
				protected = append(protected, core.Protection{Path: path, Optional: true, Reason: "another worktree than the one of " + worktreeFlag})
				variables = []Variable{keepReflogs(c.Site)}
			}
		}
	}
	return protected, variables
}

// WorktreesInState lists the checkouts that agents keep in their own state, but for the root's.
func WorktreesInState(c Call) (protected []core.Protection) {
	for _, b := range Bindings {
		dir := fspath.Resolve(b.worktrees.In(c.Env))
		if dir == "" || !c.Writable(dir) || fspath.Within(c.Root, dir) {
			continue
		}
		marks, _ := fs.Glob(os.DirFS(dir), "*/*/.git") // the pattern is valid
		for _, mark := range marks {
			if path := filepath.Join(dir, filepath.Dir(mark)); fspath.Resolve(path) == path && !fspath.Within(path, c.Root) && !fspath.Within(c.Root, path) {
				protected = append(protected, core.Protection{Path: path, Optional: true, Reason: "another checkout, in " + b.Name + "'s state"})
			}
		}
	}
	return protected
}

// askedWorktree returns the flag's value. Without one, the agent makes up a new name.
func askedWorktree(c Call) (name string, isAsked bool) {
	for _, b := range Bindings {
		flags := strings.Fields(b.valueFlags)
		if !slices.Contains(flags, worktreeFlag) {
			continue
		}
		if start, found := b.find(c); found {
			line, names := b.parseLine(c.Args, start), []string{worktreeFlag}
			if slices.Contains(flags, "-w") {
				names = append(names, "-w")
			}
			return line.value(names...), line.has(names...)
		}
	}
	return "", false
}

// isWorktreeNamed allows for a name with a slash to be kept as it is, or with + in its place.
func isWorktreeNamed(checkout, name string) bool {
	return strings.HasSuffix(checkout, "/"+name) || filepath.Base(checkout) == strings.ReplaceAll(name, "/", "+")
}
