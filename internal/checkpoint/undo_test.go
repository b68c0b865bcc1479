//go:build linux || darwin

package checkpoint

import (
	"os"
	"testing"

	"github.com/contain/contain/internal/checkpoint/nofollow"
)

// An undoCase is a run in the checkout of newRepo, and what happened around it.
type undoCase struct {
	name              string
	setup, run, later string
	paths             []string
	left              string // what the plan names as left alone
	check, want       string // a script for after the undo, and its output
}

func (c undoCase) try(w world) {
	w.sh(c.setup)
	run := w.run(c.run)
	w.sh(c.later)
	_, left := w.undo(run.ID, c.paths...)
	if left = w.Abridge(left); left != c.left {
		w.Errorf("left alone %q, want %q", left, c.left)
	}
	w.expect(c.check, c.want)
	again, _ := w.undo(run.ID, c.paths...)
	if again != "" {
		w.Error("a second undo found something to do")
	}
	if _, err := os.Stat(w.Root + "/.git"); err == nil {
		w.sh("git fsck --full --no-dangling")
	}
}

const twoStashes = "echo x >b; git stash -q; echo y >b; git stash -q"

var undoCases = []undoCase{
	{
		name: "later edits stay", run: "echo run >b; echo run >notes; echo run >new; rm .env", later: "echo me >b; echo me >>new; echo me >.env; echo me >src/a",
		left: ".env b new", check: "cat b notes new .env src/a", want: "me\ndraft\nrun\nme\nme\nme",
	},
	{name: "a look at a locked file is no change", run: "echo run >b; chmod 200 b", later: "chmod u+r b", check: "cat b", want: "b"},
	{name: "a later deletion stays", run: "echo run >b", later: "rm b", left: "b", check: "ls", want: "node_modules\nnotes\npackage.json\nsrc"},
	{name: "a later file keeps its directory", run: "mkdir d; touch d/run", later: "touch d/me", check: "ls d", want: "me"},
	{
		name: "a refreshed index is no change", run: "git add notes; git commit -qm run", later: "touch -t 203001010000 b; git status",
		check: "git log --format=%s; git status --short", want: "two\none\n?? notes",
	},
	{name: "later staging stays", run: "git rm -q --cached b", later: "git add notes", left: ".git/index", check: "git ls-files notes", want: "notes"},
	{
		name: "a later commit keeps the run's history", run: "echo run >b; git commit -qam run", later: "git commit -q --allow-empty -m me",
		left: "refs/heads/main", check: "git log --format=%s; cat b", want: "me\nrun\ntwo\none\nb",
	},
	{
		name: "a later commit on the run's branch keeps HEAD", run: "git checkout -qb topic", later: "git commit -q --allow-empty -m me",
		left: "HEAD refs/heads/topic", check: "git branch --show-current", want: "topic",
	},
	{
		name: "a later gc does not lose the old tip", run: "git reset -q --hard HEAD~", later: "git reflog expire --expire=now --all; git gc -q --prune=now",
		check: "git log --format=%s; cat src/a", want: "two\none\ntwo",
	},
	{
		name: "packed refs come and go", setup: "git branch a; git pack-refs --all", run: "git branch -D a; git branch a/b; git tag -am t t; git pack-refs --all", later: "git tag mine",
		check: "git for-each-ref --format='%(refname:short)'", want: "a\nmain\nmine",
	},
	{
		name: "a named ref comes back with its objects", setup: "git branch topic $(git commit-tree -m topic HEAD^{tree})",
		run: "git branch -D topic; git gc -q --prune=now", paths: []string{".git/refs/heads/topic"}, check: "git log --format=%s topic", want: "topic",
	},
	{
		name: "a named index comes back with its objects", setup: "git add notes",
		run: "git reset -q; git gc -q --prune=now", paths: []string{".git/index"}, check: "git show :notes", want: "draft",
	},
	{name: "a later gc does not lose a dropped stash", setup: twoStashes, run: "git stash drop stash@{1}", later: "git gc -q --prune=now", check: "git show stash@{1}:b", want: "x"},
	{
		name: "a dropped stash comes back beneath a later one", setup: twoStashes, run: "git stash drop stash@{1}", later: "echo z >b; git stash -q",
		check: "git show stash@{0}:b stash@{1}:b stash@{2}:b", want: "z\ny\nx",
	},
	{name: "a lock that the run left", run: "git commit -qm x --allow-empty; touch .git/index.lock .git/refs/heads/main.lock", later: "git tag mine", check: "git add notes; git log --format=%s", want: "two\none"},
	{name: "the run's stash goes", setup: twoStashes, run: "echo z >b; git stash -q", check: "git stash list | wc -l | xargs; git show stash:b", want: "2\ny"},
	{name: "a new repository stays whole", run: "git clone -q . new", left: "new", check: "git -C new status --short; cat new/b", want: "b"},
	{name: "the run's commit stays in the log", run: "git commit -qm run --allow-empty", check: "git log -1 --format=%s HEAD@{1}; git log -1 --format=%s", want: "run\ntwo"},
	{name: "cut logs come back before the new lines", run: "rm -r .git/logs", later: "git commit -qm me --allow-empty", check: "git log -g --format=%s", want: "me\ntwo\none"},
	{name: "a detached HEAD", setup: "git checkout -q --detach", run: "git checkout -qb topic HEAD~", check: "git status --short --branch; git branch --list topic", want: "## HEAD (no branch)\n?? notes"},
	{name: "SHA-256", setup: "rm -rf .git; git init -q -b main --object-format=sha256; git add .; git commit -qm one", run: "git commit -qm run --allow-empty", later: "git tag mine", check: "git log --format=%s", want: "one"},
	{name: "a removed remote", setup: "git remote add o .; git fetch -q o; git remote set-head o main", run: "git remote remove o", check: "git for-each-ref --format='%(refname)' refs/remotes", want: "refs/remotes/o/HEAD\nrefs/remotes/o/main"},
	{name: "an idle worktree that the run added", run: "git worktree add -q new", check: "git worktree list | wc -l | xargs; git branch --list new; ls -d new* 2>/dev/null || true", want: "1"},
	{name: "a new repository that is in use stays", run: "git init -q new", later: "git -C new commit -q --allow-empty -m me", left: "new", check: "git -C new log --format=%s", want: "me"},
	{name: "git clean", run: "git clean -qffdx", left: "node_modules", check: "cat .env notes", want: "secret\ndraft"},
	{name: "a new rebuildable directory goes", run: "cd src; touch package.json; mkdir node_modules; touch node_modules/n", check: "ls src", want: "a"},
	{name: "unless it has got a repository since", run: "cd src; touch package.json; mkdir node_modules", later: "git init -q src/node_modules/fork", check: "ls src/node_modules", want: "fork"},
	{name: "an emptied rebuildable directory is named", run: "rm node_modules/*", left: "node_modules"},
	{name: "a cache goes with its directory", run: "mkdir -p d/__pycache__ __pycache__; touch d/m.py d/__pycache__/m.pyc __pycache__/m.pyc", check: "ls -d d* _* 2>/dev/null || true", want: "__pycache__"},
	{name: "a journal is not put back alone", setup: "echo 1 >db; echo 1 >db-wal", run: "echo 2 >db; rm db-wal", later: "echo 3 >db", left: "db", check: "cat db*", want: "3"},
	{name: "a later journal keeps its database", setup: "echo 1 >db", run: "echo 2 >db", later: "echo 3 >db-wal", left: "db", check: "cat db*", want: "2\n3"},
	{name: "a reader's journals do not", setup: "echo 1 >db", run: "echo 2 >db", later: "touch db-wal; echo x >db-shm", check: "ls db*; cat db", want: "db\n1"},
	{name: "a named journal takes its database along", setup: "echo 1 >db", run: "echo 2 >db; echo 2 >db-wal", paths: []string{"db-wal"}, check: "cat db*", want: "1"},
	{name: "a forced database goes back whole", setup: "echo 1 >db", run: "echo 2 >db", later: "echo 3 >db-wal", paths: []string{"--force"}, check: "cat db*", want: "1"},
	{name: "a data directory is left whole", setup: "mkdir d; touch d/CURRENT d/LOCK d/1", run: "rm d/1; touch d/2", later: "touch d/3", left: "d", check: "ls d | xargs", want: "2 3 CURRENT LOCK"},
	{name: "a lost .gitignore exposes nothing to removal", run: "rm .gitignore", check: "cat node_modules/m", want: "m"},
	{name: "a new ignore rule hides nothing", setup: "mkdir d; echo d >d/f", run: "echo d >>.gitignore; echo run >d/f", check: "cat d/f", want: "d"},
	{name: "tracked files in an ignored directory", setup: "git add -f node_modules/m", run: "rm -r node_modules", check: "cat node_modules/m", want: "m"},
	{
		name: "hooks in an ignored directory", setup: "mkdir -p node_modules/h/sub node_modules/other; echo old >node_modules/h/pre-push; git config core.hooksPath node_modules/h",
		run: "echo run >node_modules/h/pre-push; touch node_modules/other/run", check: "cat node_modules/h/pre-push; ls node_modules/other", want: "old",
	},
	{name: "some paths", run: "rm -r src b; echo run >notes; git commit -qam run", paths: []string{"src/a", "notes"}, check: "cat src/a notes; ls; git log -1 --format=%s", want: "two\ndraft\nnode_modules\nnotes\npackage.json\nsrc\nrun"},
	{name: "only the git directory", run: "rm -rf .git b", paths: []string{".git"}, check: "git status --short", want: "D b\n?? notes"},
	{name: "the checkout is deleted later", run: "echo run >b", later: "cd ..; rm -rf $R; mkdir $R", left: "node_modules", check: "cat b .env; git log --format=%s", want: "b\nsecret\ntwo\none"},
	{name: "a link for a directory", setup: "echo out >$O/a", run: "rm -r src; ln -s $O src", check: "cat src/a $O/a", want: "two\nout"},
	{name: "a later link for a directory", run: "rm src/a", later: "rmdir src; ln -s $O src", left: "src", check: "ls $O", want: ""},
	{name: "a link for the refs", run: "rm -r .git/refs; ln -s $O .git/refs", later: "touch .git/mine", check: "ls $O; git log --format=%s", want: "two\none"},
	{name: "a hard link to a file outside", setup: "echo out >$O/f; chmod 600 $O/f", run: "ln -f $O/f b", check: "cat b $O/f; ls -l $O/f | cut -c1-10", want: "b\nout\n-rw-------"},
	{name: "pipes", setup: "mkfifo old", run: "rm b; mkfifo b new", check: "cat b; ls", want: "b\nb\nnode_modules\nnotes\nold\npackage.json\nsrc"},
	{
		name: "nothing of the tree's runs", check: "ls $O; cat b", want: "b",
		run: `echo '* filter=x diff=x' >.gitattributes; echo run >b; git commit -qam run; printf '#!/bin/sh\ntouch %s/ran\n' $O >.git/hooks/x; chmod +x .git/hooks/x
			for hook in post-checkout reference-transaction post-index-change; do cp .git/hooks/x .git/hooks/$hook; done
			for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv; do git config $key $R/.git/hooks/x; done`,
	},
	{
		name: "a provider's hook, and not its routine rewrite", setup: `mkdir ~/.claude; echo '{}' >~/.claude/settings.json; echo '{"n":1}' >~/.claude/.claude.json`,
		run:   `echo '{"hooks":{"Stop":1}}' >~/.claude/settings.json; echo '{"n":2}' >~/.claude/.claude.json`,
		check: "cat ~/.claude/settings.json ~/.claude/.claude.json", want: "{}\n" + `{"n":2}`,
	},
	{
		name: "a transcript that was begun anew is named", setup: "mkdir ~/.claude; seq 100 >~/.claude/t; echo m >~/.claude/memory", run: "rm ~/.claude/*; echo 101 >~/.claude/t",
		left: "~/.claude/t", check: "cat ~/.claude/*", want: "m\n101",
	},
	{
		name: "a provider's database keeps its journals to itself", setup: "mkdir ~/.claude; cd ~/.claude; echo 1 >db; echo 1 >db-wal; echo m >memory",
		run: "cd ~/.claude; echo 2 >db; rm db-wal memory", check: "cat ~/.claude/*", want: "2\nm",
	},
	{name: "no repository", setup: "rm -rf .git", run: "git init -q; rm b", check: "cat b; ls -d .git*", want: "b\n.gitignore"},
}

func TestUndo(t *testing.T) {
	for _, c := range undoCases {
		t.Run(c.name, func(t *testing.T) { c.try(newRepo(t)) })
	}
}

func TestUndoKeepsWhatWasMovedOutOfAnUnsavedDirectory(t *testing.T) {
	w := newRepo(t)
	root, err := nofollow.Reach(w.Root)
	w.Must(err)
	defer root.Close()
	if stat, _ := root.Stat("b"); stat.Born == 0 {
		t.Skip("this file system does not say when a file was made")
	}
	undoCase{
		setup: "echo n >node_modules/n; sleep 0.1", // so that it is older than the run
		run:   "mv node_modules/n n; mv node_modules moved; mv src source; echo run >>source/a",
		left:  "moved n node_modules", check: "cat moved/m n src/a; ls", want: "m\nn\ntwo\nb\nmoved\nn\nnotes\npackage.json\nsrc",
	}.try(w)
}

func TestUndoRebuildsACheckoutThatIsGone(t *testing.T) {
	w := newRepo(t)
	w.sh("rm -r node_modules; mkdir $O/deep; mv $R $O/deep/root")
	w = w.in("$O/deep/root")
	before := w.picture(w.Root)
	w.run("echo run >b; git commit -qam run")
	w.Must(os.RemoveAll(w.Out + "/deep"))
	w.undo("", "src")
	w.undo("")
	w.expectPicture(w.Root, before)
}

func TestUndoLeavesWhatChangesWhileItAsks(t *testing.T) {
	w := newRepo(t)
	run := w.save()
	w.sh("echo run >b; echo run >notes; git commit -qam run")
	run.Release()
	h := w.open()
	defer h.Close()
	_, err := h.Undo(t.Context(), UndoRequest{Run: run.record, Confirm: func(Outcome) bool {
		w.sh("echo me >b; git commit -qam me")
		return true
	}})
	w.Must(err)
	w.expect("git fsck --no-dangling; cat b notes; git log --format=%s", "me\ndraft\nme\nrun\ntwo\none")
}

func TestAKilledRunEndsWhereTheNextBegins(t *testing.T) {
	w := newRepo(t)
	killed := w.save()
	w.sh("echo killed >b")
	killed.Release()
	w.run("echo next >notes")
	w.undo(killed.ID)
	w.expect("cat b notes", "b\nnext")
}
