package plan

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
)

// DevRoot returns the dev profile's root for a command that starts in dir: the
// top level of its git checkout, or dir if there is none or that is too broad.
//
// A command can delete its checkout's .git. If that checkout lies in another,
// the next run would get the outer one, so [Remember] leaves a mark that
// stops the search. The notice says when it has.
func DevRoot(dir string, e environ.Env) (root, notice string) {
	start := fspath.Resolve(dir)
	if nearest := gitdir.TopLevel(start); nearest == start || nearest == "" {
		return dir, "" // the usual cases, which need no further checks
	}
	top := usableTopLevel(start, e)
	if top == "" {
		return dir, ""
	}
	for inner := range fspath.Upward(start) {
		if inner == top {
			break
		}
		mark := innerRootMark(e, inner)
		if wasRoot := filepath.IsAbs(mark) && !fspath.IsMissing(mark); wasRoot {
			return inner, fmt.Sprintf("the root is %q, which had a .git of its own in an earlier run; "+
				"if it now belongs to the checkout above it, delete %q", inner, mark)
		}
	}
	return top, ""
}

func usableTopLevel(dir string, e environ.Env) string {
	top := gitdir.TopLevel(dir)
	if top == "" || fspath.Within(top, fspath.Resolve(e.Home)) {
		return ""
	}
	dotGit := filepath.Join(top, ".git")
	if isStray := fspath.IsDir(dotGit) && fspath.IsMissing(filepath.Join(dotGit, "HEAD")); isStray {
		return ""
	}
	if _, err := core.NewPolicy(top); err != nil {
		return ""
	}
	return top
}

// devMarks is the directory of marks. That it exists says that dev, or its preset cache, has been used.
func devMarks(e environ.Env) string { return catalog.OwnState(e, "dev") }

func innerRootMark(e environ.Env, root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(devMarks(e), fmt.Sprintf("root-%x", sum[:16]))
}

// Remember records what later runs must know of this one. A home
// that cannot be written does not stop the run.
func Remember(p Plan, owner *fspath.Owner) {
	e, root := p.Env, p.Root
	opensEveryCache := p.Profile == config.ProfileDev || slices.Contains(p.Presets, "cache")
	if !opensEveryCache {
		return
	}
	_ = fspath.MakeDir(fspath.Resolve(devMarks(e)), owner)
	if gitdir.TopLevel(root) == root && usableTopLevel(filepath.Dir(root), e) != "" {
		_ = fspath.MakeFile(fspath.Resolve(innerRootMark(e, root)), owner)
	}
}

// hasUsedDev reports whether a command may have written the dev profile's stores.
func hasUsedDev(e environ.Env) bool { return fspath.IsDir(devMarks(e)) }

// CheckImpliedRoot refuses a folder of projects as a root that nobody has named.
// A checkout may hold other repositories, and so may a directory in one.
func CheckImpliedRoot(dir string, e environ.Env) error {
	dir = fspath.Resolve(dir)
	if isCheckout(dir) || usableTopLevel(dir, e) != "" || fspath.Within(dir, fspath.Resolve(e.Home)) {
		return nil // the last is too broad even if it is named, and the plan says so
	}
	found := checkoutsBeneath(dir, 2)
	if _, err := core.NewPolicy(dir); len(found) < 2 || err != nil {
		return nil
	}
	return fmt.Errorf("%w: %q is a folder of projects, such as %q and %q; start in one of them, or if the command may change them all, name it with --root",
		core.ErrRootTooBroad, dir, found[0], found[1])
}

func isCheckout(dir string) bool {
	for _, mark := range []string{".git/HEAD", ".jj", ".hg", ".svn"} {
		if _, err := os.Lstat(filepath.Join(dir, mark)); err == nil {
			return true
		}
	}
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && !info.IsDir() // a worktree or a submodule
}

// checkoutsBeneath returns the nearest few, relative to dir. It looks as deep as
// HOST/OWNER/NAME, and gives up in a large tree, since every launch there pays for it.
func checkoutsBeneath(dir string, wanted int) (found []string) {
	const maxDepth, maxDirectories = 3, 1000
	queue := []string{"."}
	for i := 0; i < len(queue) && len(found) < wanted; i++ {
		path := filepath.Join(dir, queue[i])
		if isCheckout(path) {
			found = append(found, queue[i])
			continue
		}
		if len(queue) > maxDirectories || strings.Count(queue[i], string(filepath.Separator))+1 == maxDepth {
			continue
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") && name != "node_modules" {
				queue = append(queue, filepath.Join(queue[i], name))
			}
		}
	}
	return found
}
