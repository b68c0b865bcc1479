//go:build linux || darwin

package ralphint

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/testworld"
)

func TestAFailedTaskIsRolledBack(t *testing.T) {
	w := testworld.New(t)
	w.Write("$R/notes", "mine")
	var last Event
	cmd := exec.Command("sh", "-c", "rm notes; touch junk edited; exit 3")
	cmd.Dir = w.Root
	p, err := Start(t.Context(), cmd, Options{ContainmentRoot: w.Root, Checkpoint: core.ModeRequire, Events: func(e Event) error {
		last = e
		return nil
	}})
	w.Must(err)
	if p.Wait() == nil || last.Kind != EventRunEnded || *last.Payload.Status != 3 || last.Payload.Run != p.RunID() {
		t.Fatalf("the last event is %+v", last)
	}
	changes, err := Changes(t.Context(), p.RunID())
	w.Must(err)
	if len(changes.Files) != 3 || changes.Files[2].Change != "deleted" || len(changes.Steps) == 0 {
		t.Errorf("the changes are %+v", changes)
	}
	w.Write("$R/edited", "later")
	result, err := Undo(t.Context(), p.RunID(), UndoOptions{})
	if !errors.Is(err, ErrNotAllUndone) || len(result.Left) != 1 || result.Left[0].Path != w.Root+"/edited" {
		t.Errorf("got %+v, %v", result, err)
	}
	if files, _ := os.ReadDir(w.Root); files[len(files)-1].Name() != "notes" || files[len(files)-2].Name() != "edited" {
		t.Errorf("the checkout has %v", files)
	}
}
