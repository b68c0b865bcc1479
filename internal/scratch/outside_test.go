//go:build linux || darwin

package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

func newOutside(w testworld.World) *Space {
	w.Helper()
	s, err := Outside(w.Out, nil)
	w.Must(err)
	<-s.swept
	w.Write(s.Dir+"/file", "")
	return s
}

// abandon leaves s as a killed wrapper would.
func abandon(s *Space) {
	s.lock.Close()
	s.parent.Close()
}

func TestALaterRunSweepsUpOnlyDeadRuns(t *testing.T) {
	w := testworld.New(t)
	live, dead, orphaned := newOutside(w), newOutside(w), newOutside(w)
	survivor := exec.Command("cat")
	survivor.Env = []string{"TMPDIR=" + orphaned.Dir}
	input, err := survivor.StdinPipe()
	w.Must(err)
	w.Must(survivor.Start())
	abandon(dead)
	abandon(orphaned)
	stranger := w.Write("$O/contain.00000000/notes", "")
	w.Write("~/tmp/file", "")
	w.Must(os.Symlink(w.Home, w.Out+"/contain.11111111"))

	w.Must(newOutside(w).Remove())
	for _, kept := range []string{live.Dir + "/file", orphaned.Dir + "/file", stranger, w.Home + "/tmp/file"} {
		if fspath.IsMissing(kept) {
			t.Errorf("%s was removed", kept)
		}
	}
	if !fspath.IsMissing(filepath.Dir(dead.Dir)) {
		t.Error("the dead run's directory is still there")
	}

	w.Must(input.Close())
	w.Must(survivor.Wait())
	w.Must(newOutside(w).Remove())
	if !fspath.IsMissing(orphaned.Dir) {
		t.Error("the directory is still there after its last process has ended")
	}
	w.Must(live.Remove())
}

func TestParallelRunsNeverSweepEachOther(t *testing.T) {
	w := testworld.New(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for range 50 {
				s, err := Outside(w.Out, nil)
				if err != nil {
					t.Error(err)
					return
				}
				<-s.swept
				if err := os.WriteFile(s.Dir+"/file", nil, 0o600); err != nil {
					t.Error(err)
				}
				if err := s.Remove(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	runs.Wait()
	if left, _ := os.ReadDir(w.Out); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
