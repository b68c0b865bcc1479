//go:build undo && linux

package undo

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheStoreGrowsWithTheChange(t *testing.T) {
	for name, c := range map[string]struct {
		mishap
		limit int64 // for each run
	}{
		"a byte of a large file": {mishap{
			`head -c 100000000 /dev/urandom >big`,
			`echo | dd of=big bs=1 seek=${N}0000000 conv=notrunc status=none`,
		}, 5 * megabyte},
		"an insertion that shifts a large file": {mishap{
			`head -c 40000000 /dev/urandom >big`,
			`{ echo "$N"; cat big; } >next; mv next big`,
		}, 5 * megabyte},
		"one file in a flat directory": {mishap{
			`seq 100000 | xargs touch`,
			`echo x >"${N}0000"`,
		}, megabyte},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.moveToDisk(tmpfs(2000 * megabyte)...) // for speed
			w.sh(c.prepare)
			w.dev(`true`)
			const runs = 3
			stored := w.storedBytes()
			var before tree
			for n := 1; n <= runs; n++ {
				if n == runs {
					before = w.files(".")
				}
				w.with(fmt.Sprint("N=", n)).dev(c.damage)
			}
			if each := (w.storedBytes() - stored) / runs; each > c.limit {
				w.Errorf("each run added %d bytes to the store; want at most %d", each, c.limit)
			}
			w.expectUndone(before)
		})
	}
}

func TestTheOnlyCopyOutlastsManyRuns(t *testing.T) {
	for name, damage := range map[string]string{"deleted": `rm notes`, "overwritten": `echo oops >notes`} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			before := w.files("notes")
			w.dev(damage)
			run := w.lastRun()
			for range 60 {
				w.dev(`echo more >>README`)
			}
			w.expectUndone(before, run.ID)
		})
	}
}

func TestPruneFreesOnlyWhatItIsToldTo(t *testing.T) {
	w := newRepository(t)
	w.sh(`head -c 8000000 /dev/urandom >data`)
	before := w.files(".")
	w.dev(`rm data`)
	run := w.lastRun()
	w.dev(`true`)

	shown := w.contain("prune", "--json")
	w.expectStatus(shown, 0)
	w.decode(shown, new(json.RawMessage))
	w.contain("prune", "--all") // nobody can confirm it
	w.expectStatus(w.contain("prune", "--yes"), 0)
	w.expectUndone(before, run.ID)

	w.expectStatus(w.contain("prune", "--all", "--yes"), 0)
	if stored, runs := w.storedBytes(), w.runs(); stored > 4*megabyte || len(runs) > 0 {
		w.Errorf("the store still has %d bytes, and the runs %v", stored, runs)
	}
	w.expectSame(before)

	// Nothing may remember the freed copy as stored.
	w.dev(`rm data`)
	w.expectUndone(before)
}

func TestPruneSparesARunThatIsGoingOn(t *testing.T) {
	w := newRepository(t)
	before := w.files(".")
	w.devWhile(`rm notes`, func() { w.contain("prune", "--all", "--yes") })
	w.expectUndone(before)
}

func TestPastTheBudget(t *testing.T) {
	newLarge := func(t *testing.T) *world {
		w := newRepository(t)
		w.sh(`echo weights/ >.gitignore; mkdir weights; head -c 30000000 /dev/urandom >weights/model`)
		return w
	}
	t.Run("the flag refuses the run", func(t *testing.T) {
		w := newLarge(t)
		r := w.expectRefusal("--checkpoint-budget", "10MB")
		for _, name := range []string{"weights", "--no-save", "--protect"} {
			w.expectNamed(r, name)
		}
		if stored := w.storedBytes(); stored > 15*megabyte {
			w.Errorf("the refused run left %d bytes in the store", stored)
		}
	})
	t.Run("the config refuses the run, and the flag overrides it", func(t *testing.T) {
		w := newLarge(t)
		w.configure("[contain]\ncheckpoint_budget = '10MB'")
		w.expectNamed(w.expectRefusal(), "weights")
		before := w.files(".")
		w.dev(`rm -r weights`, "--checkpoint-budget", "100MB")
		w.expectUndone(before)
	})
	t.Run("a path can go unsaved", func(t *testing.T) {
		w := newLarge(t)
		notes := w.files("notes")
		w.dev(`rm notes; echo more >>weights/model`, "--checkpoint-budget", "10MB", "--no-save", w.path("weights"))
		weights := w.files("weights")
		w.expectNamed(w.contain("changes"), "weights")
		w.expectStatus(w.undo(), allUndone, someLeft)
		w.expectSame(notes)
		w.expectSame(weights)
		if stored := w.storedBytes(); stored > 10*megabyte {
			w.Errorf("the store has %d bytes", stored)
		}
	})
	t.Run("a path can be kept read-only", func(t *testing.T) {
		w := newLarge(t)
		before := w.files(".")
		w.dev(`rm notes; ! rm -rf weights`, "--checkpoint-budget", "10MB", "--protect", w.path("weights"))
		w.expectUndone(before)
	})
}

// damageLargestPack changes bytes near its middle, where a large random file must lie.
func (w *world) damageLargestPack() {
	packs, err := filepath.Glob(w.store() + "/packs/*.pack")
	w.must(err)
	var path string
	var largest []byte
	for _, pack := range packs {
		content, err := os.ReadFile(pack)
		w.must(err)
		if len(content) > len(largest) {
			path, largest = pack, content
		}
	}
	if len(largest) < megabyte {
		w.Fatalf("set-up: none of the packs %q can hold the large file", packs)
	}
	for eighth := 3; eighth <= 5; eighth++ {
		largest[len(largest)*eighth/8] ^= 0xff
	}
	w.must(os.Chmod(path, 0o600))
	w.must(os.WriteFile(path, largest, 0))
}

func TestAFileThatIsReadAgainReplacesItsDamagedCopy(t *testing.T) {
	for name, readAgain := range map[string]string{
		"touched":     `touch data`,
		"copied":      `cp data data2; rm data`,
		"appended to": `echo more >>data`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`head -c 4000000 /dev/urandom >data`)
			w.dev(`true`)
			w.damageLargestPack()
			w.sh(readAgain)
			before := w.files(".")
			w.dev(`true`)
			w.dev(`rm data*`)
			w.expectUndone(before)
		})
	}
}

func TestAnUnusableStoreChangesNothing(t *testing.T) {
	inStore := func(script string) func(*world) {
		return func(w *world) { w.with("RUN=" + w.lastRun().ID).sh(`cd ` + w.store() + `; chmod -R u+w .;` + script) }
	}
	for name, spoil := range map[string]func(*world){
		"changed bytes":         (*world).damageLargestPack,
		"a pack cut short":      inStore(`truncate -s 1000000 "$(ls -S packs/*.pack | head -1)"`),
		"no packs":              inStore(`rm packs/*.pack`),
		"a record cut short":    inStore(`grep -rlF "$RUN" runs | xargs truncate -s 20`),
		"a version that is odd": inStore(`echo what >version`),
		"a newer version":       inStore(`echo 99 >version`),
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`head -c 4000000 /dev/urandom >data`)
			w.dev(`echo earlier >earlier`) // an undo must not fall back on this run
			w.dev(`echo two >README; echo new >added; rm data notes`)
			spoil(w)
			before := w.everything(".")
			if r := w.undo(); r.status != refused || r.stderr == "" {
				w.Errorf("want an error, but %v", r)
			}
			w.expectSame(before)
		})
	}
}

func TestANewerStoreIsLeftAlone(t *testing.T) {
	w := newRepository(t)
	w.dev(`rm notes`)
	w.sh(`cd ` + w.store() + `; rm -f version; echo 99 >version`)
	store := w.everything(w.store())
	w.expectRefusal()
	w.expectStatus(w.contain("changes"), refused)
	w.expectStatus(w.contain("prune", "--all", "--yes"), refused)
	w.expectSame(store)
}
