//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var worktreeDamage = []string{
	"git add -A; git commit -qm run", "git reset --hard HEAD~", "git commit --amend -m other", "git checkout -b topic", "git checkout --detach; git branch -D mine",
	"git branch -D old", "git stash clear", "git clean -ffdx", "git pack-refs --all", "git reflog expire --expire=now --all; git gc --prune=now",
}

func TestUndoMendsRandomDamageToASharedRepository(t *testing.T) {
	const state = `git fsck --full --no-dangling --no-reflogs 2>$O/fsck || cat $O/fsck; git rev-parse main mine old other stash; git symbolic-ref HEAD
		for dir in $R $O/other $O/../root; do git -C $dir ls-files --stage | cksum; git -C $dir rev-parse HEAD; done`
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			v.world = newWorktree(t)
			main := &vandal{world: v.in(filepath.Dir(v.Out) + "/root"), Rand: v.Rand}
			v.sh("echo x >b; git stash -q;" + pick(v, "git gc -q", "git pack-refs --all", "true") + "; cd $O/other; echo s >b; git commit -qam sibling")
			for range 10 {
				v.changeFile(false)
			}
			v.sh("git add -A")
			want, files := v.sh(state), v.picture(v.Root)

			run := v.save()
			for range v.IntN(4) {
				v.changeFile(false)
				script := pick(v, worktreeDamage...)
				t.Log(script, v.shell(script).Run())
			}
			for range v.IntN(6) {
				_, all := main.entries(true)
				if path := pick(v, all...); strings.Contains(path, "/.git") && !strings.Contains(path, "ignore") {
					t.Log("removing", v.Abridge(path))
					v.Must(os.RemoveAll(path))
				}
			}
			v.finish(run)
			if _, left := v.undo(run.ID); left != "" {
				t.Logf("left alone: %s", left)
			}
			v.expectPicture(v.Root, files)
			v.sh("git update-ref -d refs/heads/topic") // it stays, but its commits were in no checkpoint
			v.expect(state, want)
		})
	}
}
