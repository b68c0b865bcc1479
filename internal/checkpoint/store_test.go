//go:build linux || darwin

package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

const storeDir = "~/.local/state/contain/checkpoints"

// set changes a package variable for one test.
func set[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// expectSoundStore reads all that any record refers to, and checks its hash.
func (w world) expectSoundStore() {
	w.Helper()
	h := w.open()
	defer h.Close()
	reader, seen := h.store.Reader, map[[32]byte]bool{}
	for _, r := range h.All() {
		for _, top := range r.Snapshots() {
			reader.Walk("", top, func(_ string, e snapshot.Entry) bool {
				isNew := !seen[e.Hash]
				seen[e.Hash] = true
				if isNew && e.IsFile() {
					w.Must(reader.Copy(nowhere{}, e))
				}
				return isNew
			})
		}
	}
	w.Must(reader.Err())
}

type nowhere struct{}

func (nowhere) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

func (w world) usage() (runs int, bytes int64) {
	h := w.open()
	defer h.Close()
	_, bytes = h.store.Reader.Packs.Usage()
	return len(h.All()), bytes
}

const mebibyteOfNoise = "head -c 1048576 /dev/urandom"

func TestContentsAreStoredOnce(t *testing.T) {
	w := newRepo(t)
	w.sh(mebibyteOfNoise + " >small; cat small small >large; cp small small2; cp large large2; cp -R $R $O/copy")
	w.run("mv small moved; touch large")
	w.in("$O/copy").run("true")
	if _, bytes := w.usage(); bytes > 3<<20+100<<10 {
		t.Errorf("3 MiB of contents take %d bytes", bytes)
	}
}

func TestTheStoreIsPrivateAndHasNoLinks(t *testing.T) {
	w := newRepo(t)
	w.run("rm b")
	w.expect("find "+storeDir+" -perm -040 -o -perm -004 -o -type f -links +1", "")
}

// age makes every run so much older.
func (w world) age(by time.Duration) {
	h := w.open()
	defer h.Close()
	for _, r := range h.All() {
		saves, err := h.store.Saves(r)
		w.Must(err)
		h.store.Remove(r)
		r.Started, r.Ended = r.Started.Add(-by), r.Ended.Add(-by)
		w.Must(h.store.Put(r))
		if saves != nil {
			w.Must(h.store.ReplaceSaves(r, saves))
		}
	}
}

const day = 24 * time.Hour

func TestRunsAreKeptForSevenDaysAndThenThinned(t *testing.T) {
	w := newWorld(t)
	w.sh("echo only >notes")
	first := w.run("rm notes")
	for i := range 54 {
		w.Must(os.WriteFile(w.Root+"/f", fmt.Append(nil, i), 0o644))
		w.finish(w.save())
	}
	w.age(6 * day)
	w.run("true")
	w.undo(first.ID)
	w.expect("cat notes", "only")
	for _, c := range []struct {
		by   time.Duration
		runs int
	}{{2 * day, 50}, {31 * day, 1}} {
		w.age(c.by)
		w.run("true")
		if runs, _ := w.usage(); runs != c.runs {
			t.Errorf("%d runs are kept, want %d", runs, c.runs)
		}
		w.expectSoundStore()
	}
}

func TestOnlyOldRunsMakeRoomForNewOnes(t *testing.T) {
	w := newWorld(t)
	w.budget = 4 << 20
	var err error
	for i := 0; err == nil && i < 8; i++ {
		w.sh(mebibyteOfNoise + " >f")
		var run *Run
		if run, err = Save(t.Context(), w.request()); err == nil {
			w.sh("rm f")
			w.finish(run)
		}
	}
	var full *BudgetError
	if runs, bytes := w.usage(); !errors.As(err, &full) || runs != 3 || bytes > w.budget {
		t.Fatalf("got %v, with %d runs in %d bytes", err, runs, bytes)
	}
	w.age(8 * day)
	w.undo(w.run("rm f").ID)
	w.expect("wc -c <f | xargs", "1048576")
}

func TestSweepsAreSafeBesideSaves(t *testing.T) {
	w := newWorld(t)
	var working sync.WaitGroup
	for i := range 4 {
		w.Write(fmt.Sprint("$O/", i, "/f"), "")
		w := w.in(fmt.Sprint("$O/", i))
		working.Go(func() {
			for round := range 6 {
				// The same contents as the others have just had, or soon will.
				err := os.WriteFile(w.Root+"/f", fmt.Append(nil, round%3), 0o644)
				run, saveErr := Save(t.Context(), w.request())
				if err != nil || saveErr != nil {
					t.Error(err, saveErr)
					return
				}
				err = os.WriteFile(w.Root+"/f", []byte("other"), 0o644)
				summary, finishErr := run.Finish(t.Context())
				if err != nil || finishErr != nil || summary.Modified != 1 {
					t.Error(err, finishErr, summary)
				}
				if round%3 == 0 {
					w.user().makeRoom(t.Context()) // it sweeps
				}
			}
		})
	}
	working.Wait()
	w.expectSoundStore()
}

func TestTheUserIsAskedOnceAboutALargePath(t *testing.T) {
	w := newRepo(t)
	w.budget = 2 << 20
	w.sh("mkdir -p data/raw; for f in 1 2 3 4 5; do " + mebibyteOfNoise + " >data/raw/$f; done; echo x >data/README")
	var asked []string
	request := w.request()
	for _, answer := range []Answer{Refuse, KeepReadOnly, Refuse} {
		request.Ask = func(large snapshot.PathSize) Answer {
			asked = append(asked, w.Abridge(large.Path))
			return answer
		}
		run, err := Save(t.Context(), request)
		if len(asked) == 1 {
			if err == nil || !strings.Contains(err.Error(), "data/raw (5 MiB)") {
				t.Fatalf("got %v", err)
			}
			continue
		}
		w.Must(err)
		w.finish(run)
		if got := w.Abridge(fmt.Sprint(run.ReadOnly, run.NotSaved)); got != "[$R/data/raw] []" {
			t.Errorf("the run leaves out %s", got)
		}
		w.sh("cd ..; mv $R $O/renamed; mv $O/renamed $R")
	}
	if got := fmt.Sprint(asked); got != "[$R/data/raw $R/data/raw]" {
		t.Errorf("asked about %s", got)
	}
}

func TestAFloodInTheRunHidesNothing(t *testing.T) {
	w := newRepo(t)
	w.budget = 2 << 20
	run := w.run("for f in 1 2 3; do " + mebibyteOfNoise + "; done >a-flood; echo run >b")
	if text := strings.Join(run.Lines(), "\n"); !strings.Contains(text, "no room for 1 file") {
		t.Errorf("the summary is %q", text)
	}
	if _, left := w.undo(run.ID); left != "a-flood" {
		t.Errorf("left alone: %s", left)
	}
	w.undo(run.ID, "--force")
	w.expect("cat b; test ! -e a-flood", "b")
}

func TestADamagedStoreIsReportedAndHeals(t *testing.T) {
	w := newWorld(t)
	w.sh("echo precious >f")
	run := w.run("echo run >f; touch new")
	packs, _ := filepath.Glob(w.Spell(storeDir + "/packs/*"))
	for _, path := range packs {
		data, err := os.ReadFile(path)
		w.Must(err)
		w.Must(os.WriteFile(path, []byte(strings.Replace(string(data), "precious", "rotten..", 1)), 0o600))
	}
	if _, err := w.tryUndo(run.ID); !errors.Is(err, pack.ErrDamaged) {
		t.Errorf("got %v; want the damage named", err)
	}
	w.expect("cat f; ls -A", "run\nf\nnew")

	w.sh("for f in " + storeDir + "/packs/*; do echo >$f; done; echo { >" + storeDir + "/runs/0-junk.json")
	w.undo(w.run("rm f").ID)
	w.expect("cat f", "run")
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.Write(storeDir+"/version", "3\n")
	_, err := Save(t.Context(), w.request())
	if err == nil || !strings.Contains(err.Error(), "upgrade contain") {
		t.Errorf("got %v", err)
	}
	w.expect("ls "+storeDir, "version")
}

func TestAFileThatKeepsChanging(t *testing.T) {
	w := newRepo(t)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_ = os.WriteFile(w.Root+"/log", make([]byte, i%3<<20), 0o644)
			_ = os.MkdirAll(w.Root+"/d/e", 0o755)
			_ = os.RemoveAll(w.Root + "/d")
		}
	})
	defer writing.Wait()
	defer stop()
	for range 10 {
		w.run("true")
	}
	w.expectSoundStore()
}

func TestSlowWorkIsReported(t *testing.T) {
	set(t, &firstReport, time.Nanosecond)
	messages := make(chan string, 100)
	stop := User{Progress: func(message string) { messages <- message }}.report(func() string { return "slow" })
	defer stop()
	if got := <-messages; got != "slow" {
		t.Errorf("got %q", got)
	}
}

func TestAKilledRunsAlarmIsRaisedByTheNext(t *testing.T) {
	w := newRepo(t)
	killed := w.save()
	w.sh("echo x >.git/hooks/pre-commit")
	killed.Release()
	request, said := w.request(), ""
	request.Progress = func(message string) { said += message }
	run, err := Save(t.Context(), request)
	w.Must(err)
	run.Discard()
	if !strings.Contains(said, ".git/hooks/pre-commit") {
		t.Errorf("it said %q", said)
	}
	if runs, _ := w.usage(); runs != 1 {
		t.Errorf("%d runs are kept, want the killed one alone", runs)
	}
}
