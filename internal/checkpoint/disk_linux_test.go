package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// inMountNamespace reports whether this process may mount. If not, it runs the
// test again in one that may.
func inMountNamespace(t *testing.T) bool {
	const variable = "CHECKPOINT_TEST_MOUNTS"
	if os.Getenv(variable) != "" {
		return true
	}
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState == nil {
		skip(t, "this machine has no user namespaces: "+err.Error())
	}
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func (w world) mountSmallDisk(dir string) {
	w.Must(syscall.Mount("small", dir, "tmpfs", 0, "size=8m,mode=755"))
	w.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
}

// fill uses up all of dir's disk but so many pages, and returns how to free it.
func (w world) fill(dir string, pagesLeft int) (free func()) {
	path := dir + "/filler"
	err := os.WriteFile(path, make([]byte, 9<<20), 0o600)
	if !errors.Is(err, syscall.ENOSPC) {
		w.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(path)
	w.Must(err)
	w.Must(os.Truncate(path, info.Size()-int64(pagesLeft*os.Getpagesize())))
	return func() { w.Must(os.Remove(path)) }
}

func TestTheStoresDiskFillsUp(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newRepo(t)
	w.mountSmallDisk(w.Home)
	failures := map[string]int{}
	note := func(step string, err error) {
		if err != nil {
			failures[step]++
		}
	}
	for pages := range 24 {
		noise := fmt.Sprintf("head -c %d /dev/urandom", 4*os.Getpagesize())
		w.sh(noise + " >b")
		before := w.picture(w.Root)
		free := w.fill(w.Home, pages)
		run, err := Save(t.Context(), w.request())
		note("save", err)
		if err != nil {
			free()
			run = w.save()
			free = w.fill(w.Home, pages)
		}
		w.sh(noise + " >b; echo x >.envrc")
		summary, err := run.Finish(t.Context())
		note("finish", err)
		if summary.Modified != 1 || len(summary.RunsLater) != 1 {
			t.Errorf("with %d pages left, the summary is %q", pages, summary.Lines())
		}
		damaged := w.picture(w.Root)
		_, _, err = w.tryUndo(run.ID)
		note("undo", err)
		if err != nil {
			w.expectPicture(w.Root, damaged)
		}
		free()
		w.undo(run.ID)
		w.expectPicture(w.Root, before)
		w.expectSoundStore()
	}
	if len(failures) != 3 {
		t.Errorf("not every step met a full disk: %v", failures)
	}
}

func TestTheCheckoutsDiskFillsUp(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newWorld(t)
	w.mountSmallDisk(w.Out)
	w.sh("mkdir $O/root")
	w = w.in("$O/root")
	w.sh("git init -q;" + mebibyteOfNoise + " >large; git add .; git commit -qm one")
	before := w.picture(w.Root)
	run := w.run("echo run >large; rm -rf .git")
	free := w.fill(w.Out, 8)
	_, outcome, err := w.tryUndo(run.ID)
	if err != nil || len(outcome.Failures) == 0 || !errors.Is(outcome.Failures[0].Err, syscall.ENOSPC) {
		t.Errorf("got %v, %v; want steps that ran out of space", outcome, err)
	}
	w.expect("cat large", "run")
	free()
	w.undo(run.ID)
	w.expectPicture(w.Root, before)
}

func TestAMountIsNeitherSavedNorEmptied(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newRepo(t)
	run := w.run("mkdir data; touch data/f")
	w.mountSmallDisk(w.Root + "/data")
	w.sh("touch data/f")
	if _, left := w.undo(run.ID); left != "data" {
		t.Errorf("left alone: %s", left)
	}
	w.expect("ls data", "f")
}
