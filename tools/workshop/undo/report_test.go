//go:build undo && linux

package undo

import (
	"slices"
	"testing"
)

type (
	action struct{ Action, Path, Ref string }

	undoReport struct {
		Run, Undo string
		Done      bool
		Actions   []action
		Left      []struct{ Path, Ref, Reason string }
	}
)

func TestUndoExitsWithOneAndNamesWhatItLeaves(t *testing.T) {
	for name, c := range map[string]struct{ damage, later, named, check, want string }{
		"a file edited since":       {`echo two >README`, `echo mine >README`, "README", `cat README`, "mine"},
		"a new file edited since":   {`echo new >draft`, `echo mine >draft`, "draft", `cat draft`, "mine"},
		"a branch that moved since": {`git branch topic HEAD~`, `git branch -f topic HEAD`, "topic", `git log -1 --format=%s topic`, "second"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			notes := w.files("notes")
			w.dev(`rm notes;` + c.damage)
			w.sh(c.later)
			r := w.undo()
			w.expectStatus(r, someLeft)
			w.expectNamed(r, c.named)
			w.expectOutput(c.check, c.want)
			w.expectSame(notes)
		})
	}
}

func TestAFileThatIsOpenForWritingIsLeftUntilItIsClosed(t *testing.T) {
	for name, damage := range map[string]string{"modified": `echo old >>server.log`, "added": `echo new >server.log`} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			if name == "modified" {
				w.sh(`echo first >server.log`)
			}
			before := w.files(".")
			w.dev(`rm notes; echo two >README;` + damage)
			run, log := w.lastRun(), w.files("server.log")
			// A reader is no reason to leave a file.
			holder := w.start("sh", "-ec", `exec 3>>server.log 4<README; echo ready; cat`)
			holder.awaitReady()

			r := w.undo("--force", run.ID)
			w.expectStatus(r, someLeft)
			w.expectNamed(r, "server.log")
			w.expectSame(log)
			w.expectOutput(`cat README notes`, "one\nthe only copy")

			w.must(holder.stop())
			w.expectUndone(before, run.ID)
		})
	}
}

func TestUndoReportsItsPlanAndResultAsJSON(t *testing.T) {
	w := newRepository(t)
	w.dev(`rm notes; echo new >added; echo two >README; git branch topic`)
	run := w.lastRun()
	w.sh(`echo mine >README`)
	damaged := w.everything(".")

	expectPlan := func(report undoReport) {
		t.Helper()
		for _, want := range []action{{"restore", w.path("notes"), ""}, {"remove", w.path("added"), ""}} {
			if !slices.Contains(report.Actions, want) {
				t.Errorf("the actions %+v lack %+v", report.Actions, want)
			}
		}
		if !slices.ContainsFunc(report.Actions, func(a action) bool { return a.Ref == "refs/heads/topic" }) {
			t.Errorf("the actions %+v lack the new branch", report.Actions)
		}
		if report.Run != run.ID || len(report.Left) != 1 || report.Left[0].Path != w.path("README") || report.Left[0].Reason == "" {
			t.Errorf("got %+v; want the run %s, with README left for a reason", report, run.ID)
		}
	}

	var plan, outcome undoReport
	w.decode(w.contain("undo", "--dry-run", "--json"), &plan)
	expectPlan(plan)
	if plan.Done || plan.Undo != "" {
		t.Errorf("a dry run reports %+v", plan)
	}
	w.expectStatus(w.contain("undo"), refused) // nobody can confirm it
	w.expectSame(damaged)

	r := w.undo("--json")
	w.expectStatus(r, someLeft)
	w.decode(r, &outcome)
	expectPlan(outcome)
	if own := w.lastRun(); own != (record{outcome.Undo, run.ID}) {
		t.Errorf("got %+v, but the undo's record is %+v", outcome, own)
	}
	w.expectOutput(`ls; cat README; git branch --list topic`, "README\nnotes\nmine")

	var forced undoReport
	r = w.undo("--json", "--force", run.ID)
	w.expectStatus(r, allUndone)
	w.decode(r, &forced)
	if !forced.Done || len(forced.Left) > 0 {
		t.Errorf("a complete undo reports %+v", forced)
	}
	w.expectOutput(`cat README`, "one")
}

func TestChangesAndUndoKeepToTheNamedPaths(t *testing.T) {
	w := newRepository(t)
	w.sh(`mkdir src src2; echo a >src/a; echo b >src2/b`)
	w.dev(`rm src/a src2/b notes`)
	if files := w.changedFiles("--", "src"); len(files) != 1 || files[0].Path != w.path("src/a") {
		t.Errorf("the changes in src are %+v", files)
	}
	w.expectStatus(w.in("app/src").undo("--", "a"), allUndone)
	w.expectOutput(`find src src2 -type f; test ! -e notes`, "src/a")
}
