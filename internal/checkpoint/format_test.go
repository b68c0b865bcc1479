//go:build linux || darwin

package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/contain/contain/internal/checkpoint/timeline"
)

// testdata/format1 was written by the first release that had checkpoints. Never
// regenerate it: users' stores look like this, and must keep opening.
func TestFormat1Opens(t *testing.T) {
	w := newWorld(t)
	w.Must(os.CopyFS(w.Spell(storeDir), os.DirFS("testdata/format1")))
	w.expectSoundStore()
	h := w.open()
	run, err := h.Find("/srv/sample/src", "")
	w.Must(err)
	report, err := h.Changes(t.Context(), run, timeline.Choice{})
	w.Must(err)

	var got strings.Builder
	undo := h.All()[0]
	fmt.Fprintf(&got, "%s %s %q, undone by %s\n", run.ID, h.State(run), run.Command[3], undo.ID)
	for _, file := range report.Files {
		hunks, _, err := h.Diff(file)
		w.Must(err)
		_, lines, _ := strings.Cut(hunks, "\n")
		fmt.Fprintf(&got, "%s %q %q %q\n", file.Kind(), file.Path, file.Note, lines)
	}
	fmt.Fprintln(&got, report.Refs[0].Name, report.Refs[0].Old[:12], report.RunsLater[0].Path, report.NotSaved[0].Path)
	h.Close()
	const want = `dda923ef ended "\xff", undone by 6e3cb05b
added "/srv/home/.codex/hooks.json" "" "+{}\n"
deleted "/srv/sample/.env" "" "-secret\n"
modified "/srv/sample/.git/index" "" ""
modified "/srv/sample/.gitignore" "mode 644 to 755" ""
modified "/srv/sample/link" "a symlink to b" "-a symlink to src/a\n+a symlink to b\n"
deleted "/srv/sample/odd\xff" "" ""
modified "/srv/sample/src/a" "" "-one\n+two\n"
refs/heads/main 39a6e309b258 /srv/home/.codex/hooks.json /srv/sample/build
`
	if got.String() != want || undo.Undoes != run.ID || !undo.Partial {
		t.Errorf("got\n%s\nand the undo %+v", got.String(), undo)
	}

	// It takes new runs too.
	w.sh("echo secret >f")
	w.undo(w.run("rm f").ID)
	w.expect("cat f", "secret")
}
