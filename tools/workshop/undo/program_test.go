//go:build undo && linux

package undo

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
)

// A program is a real one that keeps its data in the checkout.
type program struct {
	// name is what an undo must mention if it leaves the data.
	name string
	// inspect is a script that fails unless the data is sound, and prints it.
	inspect string
}

// An outcome is what an undo may do to a program's data. It must always leave it sound.
type outcome int

const (
	back       outcome = iota // all is as before the run
	left                      // no file is touched
	backOrLeft                // either, and the exit status says which
	sound                     // any mixture
)

// ways maps undo's arguments, joined by spaces, to their outcome.
type ways map[string]outcome

// inspect works on a copy, since these programs repair and tidy what they open.
func (w *world) inspect(p program) result {
	w.Helper()
	w.sh(`rm -rf "$TOP/copy"; cp -a "$APP" "$TOP/copy"`)
	return w.in("copy").try(p.inspect)
}

func (w *world) data(p program) string {
	w.Helper()
	r := w.inspect(p)
	if r.status != 0 {
		w.Fatalf("set-up: %v", r)
	}
	return r.stdout
}

// checkUndo undoes the last run, before which the data was original, and then undoes the undo.
func (w *world) checkUndo(p program, original string, want outcome, args []string) {
	w.Helper()
	latest := w.data(p)
	if latest == original {
		w.Fatal("set-up: the data did not change")
	}
	first := w.checkStep(p, original, want, args)
	own := w.lastRun()
	if w.Failed() || own.Undoes == "" {
		return
	}
	if first == left || want == sound {
		want = sound
	} else if want != back {
		want = backOrLeft
	}
	w.checkStep(p, latest, want, []string{own.ID})
}

// checkStep is one undo. It returns the outcome that the exit status claims.
func (w *world) checkStep(p program, target string, want outcome, args []string) outcome {
	w.Helper()
	files, history := w.files("."), w.history()
	r := w.undo(args...)
	claimed := back
	if r.status != allUndone {
		claimed = left
	}
	w.expectStatus(r, map[outcome][]int{
		back: {allUndone}, left: {someLeft}, backOrLeft: {allUndone, someLeft}, sound: {allUndone, someLeft},
	}[want]...)

	if lost := slices.DeleteFunc(history, exists); len(lost) > 0 {
		w.Errorf("%q deleted %d objects or operations, such as %s", r.argv, len(lost), lost[0])
	}
	switch now := w.inspect(p); {
	case now.status != 0:
		w.Errorf("the data is unsound after %v\n%s", r, now.stdout+now.stderr)
	case want == sound:
	case want == left || claimed == left:
		w.expectSame(files)
		w.expectNamed(r, p.name)
	case now.stdout != target:
		w.Errorf("the data is\n%swant\n%safter %v", now.stdout, target, r)
	}
	return claimed
}

var historyFile = regexp.MustCompile(`/objects/([0-9a-f]{2}/|pack/.*\.pack$)|/op_store/(operations|views)/|/store/extra/[0-9a-f]+$`)

// history lists the files that hold git's and jj's objects and operations.
func (w *world) history() (paths []string) {
	w.walk(w.cwd, nil, func(path string, _ fs.FileInfo) {
		if historyFile.MatchString(path) {
			paths = append(paths, path)
		}
	})
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
