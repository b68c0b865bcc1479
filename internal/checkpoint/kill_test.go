//go:build linux || darwin

package checkpoint

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

// jobVariable makes the test binary do one job in its directory, to be killed.
const jobVariable = "CHECKPOINT_TEST_JOB"

func TestMain(m *testing.M) {
	job := os.Getenv(jobVariable)
	if job == "" {
		m.Run()
		return
	}
	err := doJob(job)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// doJob prints a line when the part that is worth killing begins.
func doJob(job string) error {
	ctx := context.Background()
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	w := world{World: testworld.World{Root: root, Home: os.Getenv("HOME")}}
	if job == "save" {
		fmt.Println()
		run, err := Save(ctx, w.request())
		if err == nil {
			_, err = run.Finish(ctx)
		}
		w.user().makeRoom(ctx) // so that each run sweeps
		return err
	}
	if job == "open" {
		fmt.Println()
	}
	h, err := Open(ctx, w.user())
	if err != nil || job == "open" {
		return err
	}
	run, err := h.Find(root, job)
	if err != nil {
		return err
	}
	outcome, err := h.Undo(ctx, UndoRequest{Run: run, Confirm: func(Outcome) bool {
		fmt.Println()
		return true
	}})
	if len(outcome.Failures) > 0 {
		return fmt.Errorf("steps failed: %v", outcome.Failures)
	}
	return err
}

// killAfter starts a job, and kills it if it is still there after the delay. It
// returns how long the job lasted, and whether it was killed.
func (w world) killAfter(job string, delay time.Duration) (lasted time.Duration, killed bool) {
	w.Helper()
	self, err := os.Executable()
	w.Must(err)
	var stderr strings.Builder
	cmd := exec.Command(self)
	cmd.Dir, cmd.Stderr = w.Root, &stderr
	cmd.Env = append(cmd.Environ(), jobVariable+"="+job)
	stdout, err := cmd.StdoutPipe()
	w.Must(err)
	w.Must(cmd.Start())
	_, _ = bufio.NewReader(stdout).ReadString('\n') // Wait reports a failure
	began := time.Now()
	timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	err = cmd.Wait()
	if err != nil && cmd.ProcessState.Exited() {
		w.Fatalf("%s: %s", job, stderr.String())
	}
	return time.Since(began), err != nil
}

// moment returns a random time within a job that takes about this long.
func (v *vandal) moment(length time.Duration) time.Duration {
	return time.Duration(v.Float64() * v.Float64() * float64(length))
}

const manyFiles = `for d in 1 2 3 4 5 6; do mkdir d$d; for f in $(seq 30); do echo $d $f >d$d/$f; done; done; chmod 555 d1 d2; git add -A; git commit -qm many`

func TestASaveMayBeKilledAtAnyMoment(t *testing.T) {
	v := newVandal(t, 1)
	v.sh("git init -q;" + manyFiles)
	before := v.picture(v.Root)
	first := v.save() // it stays claimed, so every sweep must keep it
	length, _ := v.killAfter("save", time.Hour)
	kills := 0
	for range 2 * *seeds {
		v.changeFile(false)
		_, killed := v.killAfter("save", v.moment(2*length))
		if killed {
			kills++
		}
		v.expectSoundStore()
	}
	t.Logf("%d kills", kills)
	if kills == 0 {
		t.Error("no save was killed")
	}
	v.killAfter("save", time.Hour)
	if left, _ := filepath.Glob(v.user().Dir() + "/tmp/*"); len(left) > 0 {
		t.Errorf("temporary files are left: %q", left)
	}
	v.finish(first)
	v.undo(first.ID, "--force") // the other runs saw the changes too
	v.expectPicture(v.Root, before)
}

// undoThroughKills repeats an undo until one is not killed in time.
func (v *vandal) undoThroughKills(id string) (kills int) {
	for length := 20 * time.Millisecond; ; length += length / 2 {
		_, killed := v.killAfter(id, v.moment(length))
		if !killed {
			return kills
		}
		kills++
	}
}

func TestAnUndoMayBeKilledAtAnyMoment(t *testing.T) {
	kills := 0
	for seed := range *seeds / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			v.sh("git init -q -b main;" + manyFiles)
			v.Write("$O/granted/f", "granted\n")
			before, granted, summary := v.picture(v.Root), v.picture(v.Out+"/granted"), v.sh(gitSummary)
			run := v.save()
			v.sh("chmod 755 d1; rm -r d1 d3; echo >d3; rm d4/1; mkdir d4/1; cp -R d5 d7; for f in d2/*; do echo >$f; done")
			v.damage()
			v.finish(run)
			if seed%4 == 0 {
				v.Must(fspath.RemoveAll(v.Root))
				v.Must(os.Mkdir(v.Root, 0o755))
			}
			kills += v.undoThroughKills(run.ID)
			v.undoAll(run.ID)
			v.expectPicture(v.Root, before)
			v.expectPicture(v.Out+"/granted", granted)
			v.expectRepository(summary)
			v.expectSoundStore()
		})
	}
	t.Logf("%d kills", kills)
	if kills == 0 {
		t.Error("no undo was killed")
	}
}

func TestAnUndoOfSharedHistoryMayBeKilledAtAnyMoment(t *testing.T) {
	for seed := range *seeds / 4 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			v.world = newWorktree(t)
			v.sh("git pack-refs --all; git -C $O/other commit -qm sibling --allow-empty;" + manyFiles + "; for i in $(seq 30); do git branch b$i; done")
			want := v.sh(gitSummary)
			run := v.run("git commit -qm run --allow-empty; rm -rf $O/../root/.git")
			v.undoThroughKills(run.ID)
			v.expect(gitSummary, want)
			v.expect("git -C $O/other status --short --branch; find $O/../root/.git -name '*.lock' -o -name '.contain*'", "## other")
		})
	}
}
