//go:build linux || darwin

package hardlink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/contain/contain/internal/checkpoint/inuse"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
	"golang.org/x/sys/unix"
)

type world struct{ testworld.World }

func newWorld(t *testing.T) world { return world{testworld.New(t)} }

// link makes a file with all these names, which holds the first of them.
func (w world) link(first string, others ...string) {
	w.Helper()
	w.Write(first, first)
	for _, other := range others {
		w.Must(os.MkdirAll(filepath.Dir(w.Spell(other)), 0o755))
		w.Must(os.Link(w.Spell(first), w.Spell(other)))
	}
}

// linkMany links count files of the root to the outside, as a package manager does.
func (w world) linkMany(count int) {
	for i := range count {
		w.link(fmt.Sprint("$O/", i), fmt.Sprintf("$R/%d/%d", i/20, i))
	}
}

// checkMany fails unless those files are whole. It returns how many are still linked.
func (w world) checkMany(count int) (linked int) {
	w.Helper()
	for i := range count {
		outside, inside := fmt.Sprint("$O/", i), fmt.Sprintf("$R/%d/%d", i/20, i)
		if w.read(inside) != w.Spell(outside) || w.read(outside) != w.Spell(outside) {
			w.Fatalf("%s is damaged", inside)
		}
		if w.areLinked(inside, outside) {
			linked++
		}
	}
	return linked
}

func (w world) read(path string) string {
	w.Helper()
	data, err := os.ReadFile(w.Spell(path))
	w.Must(err)
	return string(data)
}

func (w world) stat(path string) (stat unix.Stat_t) {
	w.Helper()
	w.Must(unix.Lstat(w.Spell(path), &stat))
	return stat
}

func (w world) areLinked(a, b string) bool { return fspath.SameFile(w.Spell(a), w.Spell(b)) }

func (w world) try() (Result, error) { return Detach(w.Context(), Places{Dirs: []string{w.Root}}, nil) }

func (w world) detach() Result {
	w.Helper()
	result, err := w.try()
	w.Must(err)
	w.checkNoStage()
	return result
}

func (w world) checkNoStage() {
	w.Helper()
	if !fspath.IsMissing(w.Root + "/" + stageName) {
		w.Error("the stage is still there")
	}
}

func TestAWriteInsideNoLongerReachesTheOutside(t *testing.T) {
	w := newWorld(t)
	w.link("$O/f", "$R/node_modules/f")
	w.Write("$R/node_modules/f", "control")
	if w.read("$O/f") != "control" {
		t.Fatal("the control did not reach the outside")
	}
	if got := w.Abridge(w.detach().String()); !strings.HasPrefix(got, "detached $R/node_modules/f from its hard links outside") {
		t.Errorf("it says %q", got)
	}
	w.Write("$R/node_modules/f", "changed")
	if w.read("$O/f") != "control" {
		t.Error("the write reached the outside")
	}
	if again := w.detach(); again.Files > 0 {
		t.Errorf("a second launch detached %+v", again)
	}

	// A link that is made from outside changes no directory in the root.
	w.Must(os.Link(w.Root+"/node_modules/f", w.Out+"/backup"))
	if w.detach(); w.areLinked("$R/node_modules/f", "$O/backup") {
		t.Error("a later link was missed")
	}
}

func TestNamesInsideStayLinkedToEachOther(t *testing.T) {
	w := newWorld(t)
	w.link("$R/own", "$R/d/own", "~/granted/own")
	w.link("$O/shared", "$R/a", "$R/d/b")
	w.link("$R/store/x", "$R/x")
	w.link("$R/protected", "$R/y")
	w.link("$O/other", "~/other")
	w.Must(os.Symlink(w.Home, w.Root+"/symlink"))
	own := w.stat("$R/own").Ino

	places := Places{
		Dirs:   []string{w.Root, w.Root + "/d", w.Home + "/granted", w.Home + "/missing"},
		Except: []string{w.Root + "/store", w.Root + "/protected"},
	}
	if found := w.Abridge(strings.Join(Find(places, nil), " ")); found != "$R/a $R/x $R/y" {
		t.Errorf("found %s", found)
	}
	_, err := Detach(t.Context(), places, nil)
	w.Must(err)
	if w.stat("$R/own").Ino != own {
		t.Error("a file that is wholly inside was replaced")
	}
	for pair, want := range map[[2]string]bool{
		{"$R/own", "~/granted/own"}: true, {"$R/a", "$R/d/b"}: true, {"$O/other", "~/other"}: true,
		{"$R/a", "$O/shared"}: false, {"$R/x", "$R/store/x"}: false, {"$R/y", "$R/protected"}: false,
	} {
		if w.areLinked(pair[0], pair[1]) != want {
			t.Errorf("%v are linked: %v", pair, !want)
		}
	}
}

func TestTheCopyIsLikeTheOriginal(t *testing.T) {
	w := newWorld(t)
	w.link("$O/f", "$R/locked/f")
	outside, inside := w.Out+"/f", w.Root+"/locked/f"
	f, err := os.OpenFile(outside, os.O_WRONLY, 0)
	w.Must(err)
	_, err = f.WriteAt([]byte("middle"), 8<<20)
	w.Must(errors.Join(err, f.Truncate(16<<20), f.Close()))
	hasAttributes := unix.Setxattr(outside, "user.note", []byte("kept"), 0) == nil
	if os.Geteuid() == 0 {
		_ = os.Chown(outside, 1234, 5678) // not in a user namespace
	}
	then := time.Unix(1e9, 123456789)
	for _, path := range []string{outside, w.Root + "/locked"} {
		w.Must(errors.Join(os.Chmod(path, 0o551), os.Chtimes(path, then, then)))
	}
	t.Cleanup(func() { _ = os.Chmod(w.Root+"/locked", 0o755) })
	before, dirBefore := w.stat(inside), w.stat("$R/locked")

	w.detach()
	after, dirAfter := w.stat(inside), w.stat("$R/locked")
	if after.Nlink != 1 || after.Mode != before.Mode || after.Mtim != before.Mtim || after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	if dirAfter.Mode != dirBefore.Mode || dirAfter.Mtim != dirBefore.Mtim {
		t.Errorf("the directory before: %+v\nafter: %+v", dirBefore, dirAfter)
	}
	if w.read(inside) != w.read(outside) || after.Blocks > before.Blocks+2048 {
		t.Errorf("the bytes differ, or %d blocks have become %d", before.Blocks, after.Blocks)
	}
	note := make([]byte, len("kept"))
	_, _ = unix.Getxattr(inside, "user.note", note)
	if hasAttributes && string(note) != "kept" {
		t.Errorf("the attribute is %q", note)
	}
}

func TestALocalCloneGetsObjectsOfItsOwn(t *testing.T) {
	w := newWorld(t)
	sh := func(script string) error {
		cmd := exec.Command("sh", "-ec", w.Spell(script))
		cmd.Env = append(w.Env().Vars, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1")
		return cmd.Run()
	}
	const (
		clone = `rm -rf $O/r $R/r; git init -q $O/r; cd $O/r; echo a >a; git add a
			git -c user.name=t -c user.email=t@example.com -c maintenance.auto=false commit -qm a; git clone -q . $R/r`
		damage = `chmod -R u+w $R/r; for f in $R/r/.git/objects/??/*; do : >"$f"; done`
	)
	w.Must(sh(clone + "\n" + damage))
	if sh("git -C $O/r fsck") == nil {
		t.Fatal("the control did not damage the original")
	}
	w.Must(sh(clone))
	w.detach()
	w.Must(sh("git -C $R/r fsck\n" + damage + "\ngit -C $O/r fsck"))
}

func TestLaunchesAtOnceDetachEachFileOnce(t *testing.T) {
	const count = 200
	w := newWorld(t)
	w.linkMany(count)
	var detached atomic.Int64
	var launches sync.WaitGroup
	for range 4 {
		launches.Go(func() {
			result, err := w.try()
			detached.Add(int64(result.Files))
			if linked := w.checkMany(count); err != nil || linked > 0 {
				t.Errorf("a launch went on with %d files linked: %v", linked, err)
			}
		})
	}
	launches.Wait()
	if w.checkNoStage(); detached.Load() != count {
		t.Errorf("they detached %d files", detached.Load())
	}
}

func TestAKilledLaunchLosesNothing(t *testing.T) {
	const variable, count = "HARDLINK_TEST_ROOT", 400
	if root := os.Getenv(variable); root != "" {
		_, _ = Detach(t.Context(), Places{Dirs: []string{root}}, nil)
		return
	}
	// These appear on the stage while it copies, and while it swaps.
	for _, sign := range []string{"10", "10.0"} {
		w := newWorld(t)
		w.linkMany(count)
		launch := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		launch.Env = append(os.Environ(), variable+"="+w.Root)
		w.Must(launch.Start())
		var ended atomic.Bool
		var waiting sync.WaitGroup
		waiting.Go(func() { _ = launch.Wait(); ended.Store(true) })
		for !ended.Load() && fspath.IsMissing(w.Root+"/"+stageName+"/"+sign) {
			time.Sleep(100 * time.Microsecond)
		}
		_ = launch.Process.Signal(syscall.SIGKILL)
		waiting.Wait()
		linked := w.checkMany(count)
		t.Logf("killed with %d of %d files still linked", linked, count)
		if result := w.detach(); result.Files != linked || w.checkMany(count) > 0 {
			t.Errorf("%d files were linked, and the next launch detached %d", linked, result.Files)
		}
	}
}

func TestAWaitIsReportedAndCanBeCancelled(t *testing.T) {
	w := newWorld(t)
	w.link("$O/f", "$R/f")
	other := newStages()
	w.Must(other.lock(t.Context(), scan(Places{Dirs: []string{w.Root}})))
	defer other.close()
	defer func(usual time.Duration) { firstReport = usual }(firstReport)
	firstReport = time.Millisecond

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Detach(ctx, Places{Dirs: []string{w.Root}}, func(string) { cancel() })
	if !errors.Is(err, context.Canceled) || !w.areLinked("$O/f", "$R/f") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatChangesMeanwhileKeepsItsChange(t *testing.T) {
	w := newWorld(t)
	w.link("$O/rewritten", "$R/rewritten")
	w.link("$O/replaced", "$R/replaced")
	w.link("$O/deleted", "$R/deleted")
	d := &detacher{ctx: t.Context()}
	found, all := scan(Places{Dirs: []string{w.Root}}), newStages()
	w.Must(all.lock(t.Context(), found))
	defer all.close()
	jobs, err := d.each(d.assign(found.shared, all), d.copy)
	w.Must(err)

	w.Write("$R/rewritten", "new")
	w.Must(os.Rename(w.Write("$R/new", "new"), w.Root+"/replaced"))
	w.Must(os.Remove(w.Root + "/deleted"))
	d.users = inuse.Look()
	swapped, err := d.each(jobs, d.swap)
	if len(jobs) != 3 || len(swapped) > 0 || err != nil || w.read("$R/rewritten")+w.read("$R/replaced") != "newnew" || !fspath.IsMissing(w.Root+"/deleted") {
		t.Errorf("of %d files, %d were swapped: %v", len(jobs), len(swapped), err)
	}
}
