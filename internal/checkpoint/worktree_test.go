//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

// newWorktree is a world whose checkout is the worktree $O/mine. The main
// checkout is $O/../root, and $O/other is a sibling.
func newWorktree(t *testing.T) world { return newRepo(t).addWorktrees() }

func (w world) addWorktrees() world {
	w.sh("git worktree add -q $O/mine; git worktree add -q $O/other; git branch old HEAD~")
	return w.in("$O/mine")
}

const branchTips = "git for-each-ref --format='%(refname:short):%(subject)' refs/heads | xargs"

var worktreeCases = []undoCase{
	{
		name: "its own branch goes back, and no other", run: "echo run >b; git commit -qam run; git branch new; git branch -f old; git -C $O/other commit -qm sibling --allow-empty",
		left:  "refs/heads/new refs/heads/old",
		check: branchTips + "; git status --short", want: "main:two mine:two new:run old:run other:sibling",
	},
	{name: "a deleted branch comes back", run: "git pack-refs --all; git branch -D old", check: branchTips, want: "main:two mine:two old:one other:two"},
	{name: "a named branch goes back", run: "git branch -f old", paths: []string{"$O/../root/.git/refs/heads/old"}, check: branchTips, want: "main:two mine:two old:one other:two"},
	{name: "a name in the way", run: "git branch -D old; git branch old/x", left: "refs/heads/old refs/heads/old/x", check: branchTips, want: "main:two mine:two old/x:two other:two"},
	{
		name: "the history of all is erased", setup: "git pack-refs --all; cd $O/other; echo s >b; git commit -qam sibling; echo staged >b; git add b", run: "rm -rf $O/../root/.git",
		check: branchTips + "; git -C $O/other status --short; git -C $O/../root status --short", want: "main:two mine:two old:one other:sibling\nM  b\n?? notes",
	},
	{
		name: "the loose refs are erased", setup: "git pack-refs --all; git -C $O/other commit -qm sibling --allow-empty", run: "rm -rf $O/../root/.git/refs",
		check: branchTips, want: "main:two mine:two old:one other:sibling",
	},
	{name: "packed-refs is garbled", setup: "git pack-refs --all", run: "echo junk >$O/../root/.git/packed-refs", check: branchTips, want: "main:two mine:two old:one other:two"},
	{name: "the stash is cleared", setup: twoStashes, run: "git stash clear", check: "git stash list | wc -l | xargs", want: "2"},
	{name: "a dropped stash comes back", setup: twoStashes, run: "git stash drop stash@{1}", check: "git stash list | wc -l | xargs; git show stash@{0}:b stash@{1}:b", want: "2\ny\nx"},
	{name: "a new stash may be a sibling's", run: twoStashes, left: "refs/stash", check: "git show stash:b", want: "y"},
	{name: "its own new branch goes", run: "git checkout -qb topic; git commit -qm run --allow-empty", check: branchTips, want: "main:two mine:two old:one other:two"},
	{name: "an idle sibling's branch goes back", run: "git update-ref refs/heads/other HEAD~", check: branchTips, want: "main:two mine:two old:one other:two"},
	{
		name: "the named stash goes back with its list", setup: twoStashes, run: "git stash drop", paths: []string{"$O/../root/.git/refs/stash"},
		check: "git show stash@{0}:b stash@{1}:b", want: "y\nx",
	},
	{
		name: "a sibling finishes its merge", setup: "cd $O/other; git rev-parse HEAD~ >$(git rev-parse --git-path MERGE_HEAD)", run: "git -C $O/other commit -qm merge",
		check: "ls $O/../root/.git/worktrees/other | grep -c MERGE_HEAD || true", want: "0",
	},
	{name: "a sibling is removed", run: "git worktree remove $O/other", check: "ls $O/../root/.git/worktrees", want: "mine"},
	{
		name: "a sibling takes over the branch", run: "git checkout -q --detach; cd $O/other; git checkout -q mine; git commit -qm sibling --allow-empty",
		left: "HEAD", check: "git -C $O/other log -1 --format=%s", want: "sibling",
	},
	{
		name: "a hook and a command in the settings", run: "echo x >$(git rev-parse --git-path hooks)/pre-commit; git config core.pager x",
		check: "test ! -e $(git rev-parse --git-path hooks)/pre-commit; git config core.pager || true", want: "",
	},
	{name: "a sibling's setting", run: "git config branch.other.remote origin", left: "$O/../root/.git/config", check: "git config branch.other.remote", want: "origin"},
	{name: "its .git file is deleted", run: "rm .git", check: "git branch --show-current", want: "mine"},
	{
		name: "it is removed after the run", setup: "echo draft >notes; git add notes", run: "echo run >b", later: "cd $O/other; git worktree remove --force $R; git branch -qD mine",
		check: "git status --short --branch", want: "## mine\nA  notes",
	},
}

func TestUndoInAWorktree(t *testing.T) {
	for _, c := range worktreeCases {
		t.Run(c.name, func(t *testing.T) { c.inWorktree(newWorktree(t)) })
	}
}

func (c undoCase) inWorktree(w world) {
	spell := strings.NewReplacer("$O/..", strings.TrimSuffix(w.Out, "/out")).Replace
	c.left = w.Abridge(spell(c.left))
	if len(c.paths) > 0 {
		c.paths = []string{spell(c.paths[0])}
	}
	c.try(w)
}

func TestUndoInTheMainCheckoutSparesItsWorktrees(t *testing.T) {
	undoCase{
		setup: "git worktree add -q $O/other",
		run:   "git commit -qm run --allow-empty; cd $O/other; echo s >b; git commit -qam sibling; echo staged >b; git add b",
		check: branchTips + "; git -C $O/other status --short", want: "main:two other:sibling\nM  b",
	}.try(newRepo(t))
}

func TestUndoInAWorktreeInsideItsBareRepository(t *testing.T) {
	w := newRepo(t)
	w.sh("git clone -q --bare . $O/bare; cd $O/bare; git worktree add -q mine; git worktree add -q other")
	undoCase{run: "rm b ../other/b; git commit -qam run", check: "git status --short; git log -1 --format=%s; ls ../other", want: "two\npackage.json\nsrc"}.try(w.in("$O/bare/mine"))
}

func TestUndoOneOfEightParallelWorktrees(t *testing.T) {
	w := newRepo(t)
	w.sh("for i in 0 1 2 3 4 5 6 7; do git worktree add -q $O/w$i; done")
	commits := func(w world, n int) error {
		out, err := w.shell(fmt.Sprintf("for i in $(seq %d); do echo $R $i >>b; git commit -qam work; done", n)).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	var (
		ids     [8]string
		working sync.WaitGroup
	)
	inEach := func(from int, work func(i int, w world) error) {
		for i := from; i < len(ids); i++ {
			working.Go(func() {
				if err := work(i, w.in(fmt.Sprint("$O/w", i))); err != nil {
					t.Error(err)
				}
			})
		}
	}
	inEach(0, func(i int, w world) error {
		run, err := Save(t.Context(), w.request())
		if err != nil {
			return err
		}
		ids[i], err = run.ID, commits(w, 3)
		if err != nil {
			return err
		}
		_, err = run.Finish(t.Context())
		return err
	})
	working.Wait()

	// The others go on committing during the undo.
	inEach(1, func(_ int, w world) error { return commits(w, 5) })
	w.in("$O/w0").undo(ids[0])
	working.Wait()
	w.expect("git fsck --full --no-dangling; for i in 0 1 2 3 4 5 6 7; do git -C $O/w$i status --short; git rev-list --count w$i; done | xargs", "2 10 10 10 10 10 10 10")
}

// Git 2.45 added this format.
func TestUndoWithReftable(t *testing.T) {
	probe := newWorld(t)
	if probe.shell("git init -q --ref-format=reftable").Run() != nil {
		t.Skip("this git cannot keep refs in tables")
	}
	t.Run("a log of many blocks", func(t *testing.T) {
		w := newReftableWorktree(t)
		w.sh("for i in $(seq 30); do echo $i >b; git stash -qm $(seq -s - 200); done; git pack-refs --all")
		stashes := w.sh("git stash list")
		w.undo(w.run("git stash clear").ID)
		w.expect("git stash list", stashes)
		w.expect("git fsck --no-dangling; git pack-refs --all; git stash list", stashes)
		w.expect("git stash pop -q stash@{20}; cat b", "10")
	})
	t.Run("dropping an older stash is a change", func(t *testing.T) {
		w := newReftableWorktree(t)
		w.sh(twoStashes)
		if summary := w.run("git stash drop stash@{1}"); summary.Refs != 1 {
			t.Errorf("got %+v", summary)
		}
	})
	for _, c := range worktreeCases {
		needsFiles := strings.Contains(c.run, "packed-refs") || strings.Contains(c.run, ".git/refs")
		if needsFiles {
			continue
		}
		t.Run(c.name, func(t *testing.T) { c.inWorktree(newReftableWorktree(t)) })
	}
}

func newReftableWorktree(t *testing.T) world {
	w := newWorld(t)
	w.sh("git init -q -b main --ref-format=reftable")
	w.fillRepo()
	return w.addWorktrees()
}
