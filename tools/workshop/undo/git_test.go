//go:build undo && linux

package undo

import (
	"fmt"
	"testing"
)

func TestACloneThatSharesTheRunsObjectsStaysWhole(t *testing.T) {
	for name, script := range map[string]string{
		"loose objects": `git commit -qam third`,
		"a new pack":    `git commit -qam third; git gc -q`,
		"a new branch":  `git checkout -qb topic; git commit -qam third`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			before, head := w.files("."), w.sh(`git rev-parse HEAD`)
			w.dev(`echo two >README;` + script)
			w.sh(`git clone -q --shared . "$OUT/clone"`)
			w.expectUndone(before)
			w.expectOutput(`git fsck --no-dangling; git rev-parse HEAD`, head)
			w.expectOutput(`cd "$OUT/clone"; git fsck --no-dangling; git show HEAD:README`, "two")
		})
	}
}

func TestRemoteTrackingRefsStay(t *testing.T) {
	for name, script := range map[string]string{
		"a fetch":             `git fetch -q`,
		"a fetch, packed":     `git fetch -q; git pack-refs --all`,
		"a pull, with a move": `git pull -q --ff-only origin main`,
	} {
		for _, args := range [][]string{nil, {"--force"}} {
			t.Run(fmt.Sprint(name, args), func(t *testing.T) {
				const remotes = `git fsck --no-dangling; git for-each-ref refs/remotes`
				w := newRepository(t)
				w.sh(`git clone -q --no-hardlinks . "$OUT/origin"; git remote add origin "$OUT/origin"; git fetch -q
					cd "$OUT/origin"; echo two >README; git commit -qam upstream; git branch topic`)
				before, head, stale := w.files("."), w.sh(`git rev-parse main`), w.sh(remotes)
				w.dev(`rm notes;` + script)
				fetched := w.sh(remotes)
				if fetched == stale {
					w.Fatal("set-up: nothing was fetched")
				}
				w.expectStatus(w.undo(args...), allUndone, someLeft)
				w.expectSame(before)
				w.expectOutput(remotes, fetched)
				w.expectOutput(`git rev-parse main`, head)
			})
		}
	}
}

func TestAnUnfinishedRebaseGoesBackWholeOrNotAtAll(t *testing.T) {
	// Each of topic's two commits conflicts with main.
	const diverge = `
		git checkout -qb topic; for f in a b; do echo topic >$f; git add $f; git commit -qm $f; done
		git checkout -qb other main; echo other | tee a >b; git add a b; git commit -qm both
		git checkout -q topic`
	for name, c := range map[string]struct{ verb, start, state string }{
		"rebase":         {"rebase", `git rebase other`, ".git/rebase-merge"},
		"rebase --apply": {"rebase", `git rebase --apply other`, ".git/rebase-apply"},
		"cherry-pick":    {"cherry-pick", `git checkout -q other; ! git cherry-pick main..topic; false`, ".git/sequencer"},
	} {
		begin := func(t *testing.T) (w *world, before tree) {
			w = newRepository(t).with("VERB="+c.verb, "STATE="+c.state)
			w.sh(diverge)
			before = w.files(".")
			w.dev(`(` + c.start + `) || test -d "$STATE"`)
			return w, before
		}
		expectGone := func(w *world, before tree) {
			w.Helper()
			w.expectSame(before)
			w.expectOutput(`test ! -e "$STATE"; test ! -e .git/CHERRY_PICK_HEAD; git status --short --branch`, "## topic\n?? notes")
		}
		t.Run(name+", untouched since", func(t *testing.T) {
			w, before := begin(t)
			w.expectStatus(w.undo(), allUndone)
			expectGone(w, before)
		})
		for _, args := range [][]string{nil, {"--force"}, {"--", c.state}} {
			t.Run(fmt.Sprint(name, ", continued since", args), func(t *testing.T) {
				w, before := begin(t)
				w.sh(`echo settled >a; git add a; git "$VERB" --continue || test -d "$STATE"`)
				state, head := w.everything(c.state), w.sh(`git rev-parse HEAD`)
				r := w.undo(args...)
				if r.status == allUndone && len(args) == 1 {
					expectGone(w, before)
					return
				}
				w.expectStatus(r, someLeft)
				w.expectSame(state)
				w.expectOutput(`git rev-parse HEAD`, head)
				w.expectOutput(`echo settled >b; git add b; git "$VERB" --continue >&2; git show HEAD:a HEAD:b`, "settled\nsettled")
			})
		}
	}
}

func TestAWorktreeThatTheRunAddedIsLeftOnceItIsInUse(t *testing.T) {
	for name, c := range map[string]struct{ dir, work string }{
		"a new file":              {"trees/topic", `echo mine >draft`},
		"a commit":                {"trees/topic", `echo mine >draft; git add draft; git commit -qm mine`},
		"in an ignored directory": {".work/topic", `echo mine >draft`},
	} {
		t.Run(name, func(t *testing.T) {
			const state = `git status --short --branch; git log --format=%H`
			w := newRepository(t)
			w.sh(`echo .work/ >.gitignore`)
			notes := w.files("notes")
			w.dev(`rm notes; git worktree add -q -b topic ` + c.dir)
			run, worktree := w.lastRun(), w.in("app/"+c.dir)
			worktree.sh(c.work)
			files, want := worktree.everything("."), worktree.sh(state)

			r := w.undo(run.ID)
			w.expectStatus(r, someLeft)
			w.expectNamed(r, c.dir)
			w.expectSame(notes)
			w.expectSame(files)
			worktree.expectOutput(state, want)
		})
	}
}

func TestASiblingsBranchGoesBackUnlessTheSiblingMovedIt(t *testing.T) {
	newWorktree := func(t *testing.T) (sibling, worktree *world) {
		w := newRepository(t)
		w.sh(`git worktree add -q -b topic ../topic; git worktree add -q -b third ../third`)
		return w, w.in("topic")
	}
	for name, script := range map[string]string{
		"the main worktree's, rewound": `git update-ref refs/heads/main main~`,
		"a linked worktree's, rewound": `git update-ref refs/heads/third third~`,
		"advanced to the run's commit": `git commit -q --allow-empty -m mine; git update-ref refs/heads/main HEAD`,
	} {
		t.Run(name, func(t *testing.T) {
			_, w := newWorktree(t)
			want := w.sh(`git for-each-ref`)
			w.dev(script)
			w.expectStatus(w.undo(), allUndone)
			w.expectOutput(`git for-each-ref`, want)
		})
	}
	t.Run("the sibling commits meanwhile", func(t *testing.T) {
		sibling, w := newWorktree(t)
		before := w.files(".")
		w.devWhile(`echo two >README; git commit -qam mine`, func() { sibling.sh(`git add notes; git commit -qm theirs`) })
		w.expectStatus(w.undo(), allUndone, someLeft)
		w.expectSame(before)
		w.expectOutput(`git log -1 --format=%s`, "second")
		sibling.expectOutput(`git fsck --no-dangling; git status --short; git log -1 --format=%s`, "theirs")
	})
}

func TestManyNewRefsAreRemoved(t *testing.T) {
	for name, then := range map[string]string{"loose": `true`, "packed": `git pack-refs --all`} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			refs := w.sh(`git for-each-ref`)
			w.dev(`seq 300 | sed 's|.*|create refs/heads/new/& HEAD|' | git update-ref --stdin;` + then)
			w.sh(`git tag later`)
			w.expectStatus(w.undo(), allUndone)
			w.expectOutput(`git tag -d later >&2; git for-each-ref`, refs)
		})
	}
}

func TestFilesComeBackWithoutAWorkingGit(t *testing.T) {
	for name, c := range map[string]struct {
		installed bool
		damage    string
	}{
		"none on PATH":               {false, `true`},
		"none on PATH, and no .git":  {false, `rm -rf .git`},
		"no .git":                    {true, `rm -rf .git`},
		"rubbish in git's own files": {true, `for f in HEAD config index refs/heads/main; do echo '[' >.git/$f; done`},
	} {
		t.Run(name, func(t *testing.T) {
			const state = `git fsck --no-dangling; git for-each-ref; git stash list; git status --short --branch`
			w := newRepository(t)
			w.sh(`echo stashed >README; git stash -q; echo .env >.gitignore; echo key >.env; git add .gitignore`)
			before, want := w.files("."), w.sh(state)
			user := w
			if !c.installed {
				w.sh(`ln -s "$(command -v rm)" "$OUT"`)
				user = w.with("PATH=" + w.out())
			}
			user.dev(`rm notes .env; echo two >README;` + c.damage)
			user.expectUndone(before)
			w.expectOutput(state, want)
		})
	}
}
