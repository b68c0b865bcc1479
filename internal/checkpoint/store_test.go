//go:build linux || darwin

package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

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
		for _, top := range snapshotsOf(r) {
			reader.Walk("", top, func(_ string, e snapshot.Entry) bool {
				isNew := !seen[e.Hash]
				seen[e.Hash] = true
				if isNew && e.IsFile() {
					w.Must(reader.Packs.Copy(io.Discard, e.Hash))
				}
				return isNew
			})
		}
	}
	w.Must(reader.Err())
}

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

func TestRunsAreBoundedByCount(t *testing.T) {
	set(t, &bounds.RunsPerCheckout, 3)
	set(t, &bounds.Runs, 5)
	w := newRepo(t)
	damage := w.run("rm b")
	for range 5 {
		w.run("true")
	}
	if runs, _ := w.usage(); runs != 3 {
		t.Errorf("%d runs are kept, want 3", runs)
	}
	w.undo(damage.ID) // idle runs did not push it out
	w.expect("cat b", "b")
	for i := range 6 {
		w.sh(fmt.Sprint("mkdir $O/", i))
		w.in(fmt.Sprint("$O/", i)).run("touch f")
	}
	if runs, _ := w.usage(); runs != 5 {
		t.Errorf("%d runs are kept, want 5", runs)
	}
}

func TestTheStoreIsBoundedBySize(t *testing.T) {
	set(t, &bounds.Bytes, 5<<20)
	w := newWorld(t)
	for range 12 {
		w.run(mebibyteOfNoise + " >f")
		if _, bytes := w.usage(); bytes > bounds.Bytes {
			t.Fatalf("the store holds %d bytes", bytes)
		}
		w.expectSoundStore()
	}
}

func TestSweepsAreSafeBesideSaves(t *testing.T) {
	set(t, &bounds.Bytes, 0)
	w := newWorld(t)
	var working sync.WaitGroup
	for i := range 4 {
		w.Write(fmt.Sprint("$O/", i, "/f"), "")
		w := w.in(fmt.Sprint("$O/", i))
		working.Go(func() {
			for round := range 15 {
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
			}
		})
	}
	working.Wait()
	w.expectSoundStore()
}

func TestLimits(t *testing.T) {
	set(t, &limits, snapshot.Limits{Entries: 200, Bytes: 1 << 20, IgnoredFile: 1000})
	for _, tooMuch := range []string{"touch $(seq 300)", "dd if=/dev/null of=sparse bs=1048576 seek=100000"} {
		w := newRepo(t)
		w.sh(tooMuch)
		_, err := Save(t.Context(), w.request())
		if runs, bytes := w.usage(); !errors.Is(err, snapshot.ErrTooLarge) || runs > 0 || bytes > 0 {
			t.Errorf("%s: %v, with %d runs and %d bytes stored", tooMuch, err, runs, bytes)
		}
	}

	// A large ignored file does not count, and a flood in the run hides nothing.
	w := newRepo(t)
	w.sh(mebibyteOfNoise + " >.env")
	run := w.run("dd if=/dev/null of=a-flood bs=1048576 seek=100000; echo run >b; rm .env")
	if _, left := w.undo(run.ID); left != ".env a-flood" {
		t.Errorf("left alone: %s", left)
	}
	w.expect("cat b", "b")
}

func TestADamagedStoreIsReportedAndHeals(t *testing.T) {
	w := newWorld(t)
	w.sh("echo precious >f")
	run := w.run("echo run >f")
	packs, _ := filepath.Glob(w.Spell(storeDir + "/packs/*"))
	for _, path := range packs {
		data, err := os.ReadFile(path)
		w.Must(err)
		w.Must(os.WriteFile(path, []byte(strings.Replace(string(data), "precious", "rotten..", 1)), 0o600))
	}
	_, outcome, err := w.tryUndo(run.ID)
	if err != nil || len(outcome.Failures) != 1 {
		t.Errorf("got %v, %v; want one failure", outcome, err)
	}
	w.expect("cat f; ls -A", "run\nf")

	w.sh("for f in " + storeDir + "/packs/*; do echo >$f; done; echo { >" + storeDir + "/runs/9-junk.json")
	w.undo(w.run("rm f").ID)
	w.expect("cat f", "run")
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.Write(storeDir+"/version", "2\n")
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
	stop := user{progress: func(message string) { messages <- message }}.report(func() string { return "slow" })
	defer stop()
	if got := <-messages; got != "slow" {
		t.Errorf("got %q", got)
	}
}

func TestAKilledRunsAlarmIsRaisedByTheNext(t *testing.T) {
	w := newRepo(t)
	killed := w.save()
	w.sh("echo x >.git/hooks/pre-commit")
	killed.claim.Release()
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
