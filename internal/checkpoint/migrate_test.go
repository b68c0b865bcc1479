//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/internal/checkpoint/timeline"
)

// release1Changes is what testdata/release1/README.md says of each run, newest first.
const release1Changes = `1d499b14 cut short
ee570d62 modified /srv/sample/app/.git/worktrees/topic/index, modified /srv/sample/topic/README, refs/heads/topic
cd429b6d deleted /srv/sample/plain/a.txt, added /srv/sample/plain/b.txt
e36ba40e modified /srv/sample/home/.claude/settings.json
13cba8d0 deleted /srv/sample/app/notes
`

func (w world) expectRelease1Whole() {
	w.Helper()
	w.expectSoundStore()
	h := w.open()
	defer h.Close()
	var got strings.Builder
	for _, r := range h.All() {
		changes := []string{string(h.State(r))}
		if r.HasEnd() {
			report, err := h.Changes(w.Context(), r, timeline.Choice{})
			w.Must(err)
			changes = nil
			for _, file := range report.Files {
				changes = append(changes, fmt.Sprint(file.Kind(), " ", file.Path))
			}
			for _, ref := range report.Refs {
				changes = append(changes, ref.Name)
			}
		}
		fmt.Fprintln(&got, r.ID, strings.Join(changes, ", "))
	}
	if len(h.All()) != 7 || !strings.HasPrefix(got.String(), release1Changes) {
		w.Errorf("the store has\n%s", &got)
	}
}

func newRelease1(t *testing.T) world {
	w := newWorld(t)
	w.Must(os.CopyFS(w.Spell(storeDir), os.DirFS("testdata/release1")))
	return w
}

func TestAStoreOfTheFirstReleaseOpensWhole(t *testing.T) {
	w := newRelease1(t)
	w.expectRelease1Whole()

	// The sample's checkout is gone, so its first run is undone into an empty one.
	h := w.open()
	defer h.Close()
	run, err := h.Find(w.Root, "41d89a8e")
	w.Must(err)
	outcome, err := h.Undo(t.Context(), UndoRequest{Run: h.MovedTo(run, w.Root)})
	w.Must(err)
	if left := outcome.Plan.Left; len(left) != 1 || left[0].Path != w.Root+"/data" || len(outcome.Failures) > 0 {
		t.Errorf("got %+v, and left %+v; want only the directory that was never saved", outcome, left)
	}
	w.expect("chown -hR $(id -u) .; git fsck; git rev-parse HEAD; git status --short; cat .env notes link; seq 8000 | cmp - numbers; ./run.sh",
		"c8a3ff15664a2c818a8e5782d5bcee45f3bf4b68\n?? notes\nSECRET=1\nthe only copy\none\nhello")
}

func TestAMigrationMayBeKilledAtAnyMoment(t *testing.T) {
	length, _ := newRelease1(t).killAfter("open", time.Hour)
	v, halfway := newVandal(t, 1), 0
	// How long a migration takes varies, so go on until enough have been caught in the middle.
	for try := 0; halfway < *seeds/2 && try < 50**seeds; try++ {
		w := newRelease1(t)
		w.killAfter("open", v.moment(2*length))
		if w.sh("cat "+storeDir+"/version") == "1 to 2" {
			halfway++
			w.killAfter("open", v.moment(length))
			w.expectRelease1Whole()
		}
	}
	if halfway == 0 {
		t.Error("no migration was killed halfway")
	}
}
