//go:build undo && linux

package undo

import "testing"

func TestARenamedCheckoutKeepsItsRuns(t *testing.T) {
	for name, c := range map[string]struct{ prepare, rename, now string }{
		"a repository":          {initRepository, `mv app renamed`, "renamed"},
		"a plain directory":     {`echo text >notes`, `mv app renamed`, "renamed"},
		"under another parent":  {initRepository, `mkdir old; mv app old/app`, "old/app"},
		"replaced at its place": {initRepository, `mv app renamed; git clone -q renamed app`, "renamed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh(c.prepare)
			before := w.files(".")
			w.dev(`rm notes`)
			w.in(".").sh(c.rename)
			oldPlace := w.everything(".")

			renamed := w.in(c.now)
			before.dir = renamed.cwd
			renamed.expectUndone(before)
			w.expectSame(oldPlace)
		})
	}
}

func TestARunIsNeverAppliedToAnotherCheckoutAtItsPath(t *testing.T) {
	for name, replace := range map[string]string{
		"a clone of it":     `mv app renamed; git clone -q renamed app`,
		"a plain directory": `mv app renamed; mkdir app; echo other >app/README`,
		// Many file systems give the new directory the inode number of the old.
		"another project, after it was deleted": `rm -rf app; git init -q app; echo other >app/README`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.dev(`rm notes`)
			run := w.lastRun()
			w.in(".").sh(replace)
			newcomer := w.everything(".")

			w.expectStatus(w.undo(), refused)
			w.undo("--force", run.ID) // may find the renamed one, or refuse
			w.expectSame(newcomer)
		})
	}
}

func TestACheckoutIsStillItselfWithANewRepository(t *testing.T) {
	w := newRepository(t)
	before, head := w.files("."), w.sh(`git rev-parse HEAD`)
	w.dev(`rm -rf .git notes; git init -q -b main; git add .; git commit -qm afresh`)
	w.expectUndone(before)
	w.expectOutput(`git fsck --no-dangling; git rev-parse HEAD`, head)
}

func TestADeletedCheckoutIsRebuilt(t *testing.T) {
	w := newRepository(t)
	before, head := w.files("."), w.sh(`git rev-parse HEAD`)
	w.dev(`rm -rf .git ./*`)
	top := w.in(".")
	top.sh(`rm -r app`)
	top.expectUndone(before, "--root", w.cwd)
	w.expectOutput(`git fsck --no-dangling; git rev-parse HEAD`, head)
}
