//go:build undo && linux

package undo

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// newTripwire makes the program $OUT/wire, and returns whether it has been run since the last call.
// The kernel tells, because a program inside a boundary could leave no mark.
func (w *world) newTripwire() (tripped func() bool) {
	w.sh(`printf '#!/bin/sh\n' >"$OUT/wire"; chmod +x "$OUT/wire"`)
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	w.must(err)
	w.Cleanup(func() { unix.Close(events) })
	_, err = unix.InotifyAddWatch(events, w.out()+"/wire", unix.IN_OPEN)
	w.must(err)
	return func() bool {
		_, err := unix.Read(events, make([]byte, 64<<10))
		if errors.Is(err, unix.EAGAIN) {
			return false
		}
		w.must(err)
		return true
	}
}

func TestNothingThatTheCheckoutNamesIsRun(t *testing.T) {
	// wire FILE... writes programs that run the tripwire.
	const wire = `wire() { for f; do mkdir -p "${f%/*}"; printf '#!/bin/sh\nexec %s\n' "$OUT/wire" >"$f"; chmod +x "$f"; done; };`
	const hooks = `/reference-transaction /post-index-change /post-checkout`
	for name, c := range map[string]struct{ plant, control string }{
		"hooks":          {`for h in ` + hooks + `; do wire .git/hooks$h; done`, `git tag control`},
		"core.hooksPath": {`for h in ` + hooks + `; do wire hooks$h; done; git config core.hooksPath "$APP/hooks"`, `git tag control`},
		"fsmonitor":      {`git config core.fsmonitor "$OUT/wire"`, `git ls-files`},
		"an included file": {
			`git config -f settings core.fsmonitor "$OUT/wire"; git config include.path ../settings`, `git status`,
		},
		"filters": {
			`echo '* filter=f' >.gitattributes; git config filter.f.clean "$OUT/wire"; git config filter.f.smudge "$OUT/wire"`,
			`git hash-object README`,
		},
		"diff drivers": {
			`echo '* diff=d' >.gitattributes; git config diff.d.textconv "$OUT/wire"; git config diff.external "$OUT/wire"`,
			`git diff HEAD~`,
		},
		"a fetch of missing objects": {
			`git config remote.origin.url "$OUT"; git config remote.origin.promisor true; git config remote.origin.uploadPack "$OUT/wire"
			id=$(git commit-tree -m old HEAD^{tree}); git tag old "$id"; rm ".git/objects/$(echo "$id" | sed 's|..|&/|')"`,
			`GIT_NO_LAZY_FETCH=0 git cat-file -t old || true`,
		},
		"a git of its own on PATH": {`wire bin/git`, `env git status`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w = w.with("PATH=" + w.path("bin") + ":" + os.Getenv("PATH"))
			tripped := w.newTripwire()
			w.sh(`git branch topic HEAD~;` + wire + c.plant)
			w.sh(c.control)
			if !tripped() {
				w.Fatalf("set-up: %s does not run it either", c.control)
			}
			before := w.files(".")
			step := func(r result) {
				t.Helper()
				w.expectStatus(r, 0)
				if tripped() {
					t.Errorf("the checkout's program was run by %q", r.argv)
				}
			}
			// The run moves refs without git, which would run the program itself.
			step(w.dev(`echo two >README; rm notes; cd .git/refs/heads; cp main new; cp main topic`))
			step(w.contain("changes", "--diff"))
			step(w.undo())
			w.expectSame(before)
			step(w.undo(w.lastRun().ID))
		})
	}
}

func TestTheCheckoutsSettingsDoNotRedirectAnUndo(t *testing.T) {
	for name, redirect := range map[string]string{
		"core.worktree":     `git config core.worktree "$OUT/other"`,
		"a gitdir file":     `rm -rf .git; echo "gitdir: $OUT/other/.git" >.git`,
		"a commondir file":  `echo "$OUT/other/.git" >.git/commondir`,
		"a symlink to refs": `rm -r .git/refs/heads; ln -s "$OUT/other/.git/refs/heads" .git/refs/heads`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`git clone -q --no-hardlinks . "$OUT/other"; cd "$OUT/other"; git commit -q --allow-empty -m other; git branch topic`)
			before, other, refs := w.files("."), w.everything(w.out()), w.sh(`git for-each-ref`)
			w.dev(`rm notes; git commit -q --allow-empty -m mine; git branch topic;` + redirect)
			w.expectUndone(before)
			w.expectSame(other)
			w.expectOutput(`git for-each-ref`, refs)
		})
	}
}
