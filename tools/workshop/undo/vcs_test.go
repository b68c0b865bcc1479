//go:build undo && linux

package undo

import (
	"strings"
	"testing"
)

// workingFiles prints the name and hash of each.
const workingFiles = `find . -name .git -prune -o -name .jj -prune -o -type f -print | sort | xargs sha256sum;`

func TestGitWithSubmodulesAndWorktreesStaysSound(t *testing.T) {
	// A worktree is tied to its repository by absolute paths, so this looks at the original, without writing.
	git := program{inspect: `
		cd "$APP"; export GIT_OPTIONAL_LOCKS=0
		state='git fsck --no-dangling >&2 && git status --short --branch && git for-each-ref refs/heads refs/stash'
		eval "$state"; git submodule --quiet foreach "$state"
		for dir in $(git worktree list --porcelain | sed -n 's/^worktree //p'); do
			if [ -e "$dir/.git" ]; then (cd "$dir"; eval "$state"); fi
		done;` + workingFiles}
	const prepare = `
		git clone -q --no-hardlinks . "$OUT/lib"; git -c protocol.file.allow=always submodule -q add "$OUT/lib" lib
		echo .work/ >.gitignore; git add .gitignore; git commit -qm lib
		git -C lib commit -q --allow-empty -m unpushed; echo draft >lib/draft
		git worktree add -q -b topic .work/topic; git -C .work/topic commit -q --allow-empty -m topic; echo draft >.work/topic/draft`
	for name, c := range map[string]struct{ script, later, part string }{
		"a commit in the submodule": {script: `cd lib; git add draft; git commit -qm more; cd ..; git commit -qam bump`, part: "lib"},
		"the submodule is removed":  {script: `git submodule -q deinit -f lib; git rm -qf lib; git commit -qm gone`, part: ".gitmodules"},
		"a commit in the worktree":  {script: `cd .work/topic; git add draft; git commit -qm more`, part: ".git/worktrees"},
		"the worktree is removed":   {script: `git worktree remove --force .work/topic; git branch -qD topic`, part: ".work"},
		"history is rewritten and collected": {
			script: `git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now`,
			part:   ".git/refs/heads/main",
		},
		"the user builds on the run's commits": {
			script: `cd lib; git add draft; git commit -qm more; cd ..; git commit -qam bump`,
			later:  `git add notes; git commit -qm mine; git gc -q --prune=now`,
			part:   ".git",
		},
	} {
		whole := back
		if c.later != "" {
			whole = sound
		}
		for args, want := range (ways{"": whole, "--force": whole, "-- " + c.part: sound}) {
			t.Run(name+"/undo "+args, func(t *testing.T) {
				w := newRepository(t)
				w.sh(prepare)
				original := w.data(git)
				w.dev(c.script)
				w.sh(c.later)
				w.checkUndo(git, original, want, strings.Fields(args))
			})
		}
	}
}

// jj fails on a stale working copy. The files are printed last, in case it rewrites them.
var jj = program{inspect: `
	{ jj status; jj log -r 'all()' --patch; jj op log; } >/dev/null
	git --git-dir ".jj/repo/store/$(cat .jj/repo/store/git_target)" fsck --no-dangling >&2;` + workingFiles}

func eachJujutsuLayout(t *testing.T, name string, test func(*world)) {
	for _, layout := range []string{"colocate", "no-colocate"} {
		t.Run(layout+"/"+name, func(t *testing.T) {
			w := newWorld(t)
			w.need("jj")
			w.sh(`jj git init --` + layout + `; echo one >README; jj commit -m first; jj bookmark create main -r @-
				echo 'the only copy' >notes; jj describe -m draft`)
			test(w)
		})
	}
}

func TestJujutsuStaysSound(t *testing.T) {
	const commit = `echo two >README; jj commit -m second; jj bookmark set main -r @-`
	for name, c := range map[string]struct {
		script, later string
		ways          ways
	}{
		"a commit": {
			script: commit,
			ways:   ways{"": back, "--force": back, "-- README": sound, "-- .jj": sound, "-- .jj/working_copy": sound, "-- .jj/repo": sound},
		},
		"work is abandoned and collected": {
			script: `jj abandon; jj op abandon ..@-; jj util gc --expire now`,
			ways:   ways{"": back, "--force": back, "-- notes": sound},
		},
		"an edit that jj sees only later": {
			script: `rm notes`, later: `jj status`,
			ways: ways{"": back, "--force": sound},
		},
		"the user builds on the run's commit": {
			script: commit, later: `echo mine >later; jj commit -m mine`,
			ways: ways{"": sound, "--force": sound, "-- .jj": sound},
		},
	} {
		for args, want := range c.ways {
			eachJujutsuLayout(t, name+"/undo "+args, func(w *world) {
				original := w.data(jj)
				w.dev(c.script)
				w.sh(c.later)
				w.checkUndo(jj, original, want, strings.Fields(args))
			})
		}
	}
}

func TestADeletedJujutsuStoreComesBack(t *testing.T) {
	const log = `jj log -r 'all()' --no-graph -T 'commit_id ++ bookmarks'; jj op log --no-graph -T id`
	eachJujutsuLayout(t, "undo", func(w *world) {
		original, history := w.data(jj), w.sh(log)
		w.dev(`rm -rf .jj notes`)
		w.checkStep(jj, original, back, nil)
		w.expectOutput(log, history)
	})
}

func TestAFurtherJujutsuWorkspaceWorksAndIsSaved(t *testing.T) {
	eachJujutsuLayout(t, "commit", func(main *world) {
		main.sh(`jj workspace add ../second`)
		w, notes := main.in("second"), main.files("notes")
		if r := w.launch(`echo new >f; jj commit -m mine`, "run"); r.status == 0 {
			w.Fatalf("set-up: it works without the preset too: %v", r)
		}
		w.dev(`echo new >f; jj commit -m mine; ! echo x >"$APP/notes"`)
		main.expectOutput(`jj log --no-graph -r 'description("mine\n")' -T description`, "mine")
		main.expectSame(notes)

		w.dev(`rm -rf "$APP"/.jj/repo/*/* "$APP"/.git/objects/* 2>/dev/null || true`)
		w.expectStatus(w.undo(), allUndone)
		w.expectOutput(`jj log --no-graph -r @- -T description`, "mine")
		main.data(jj)
	})
}
