package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inMountNamespace reports whether this process may mount. If not, it runs the
// test again in one that may.
func inMountNamespace(t *testing.T) bool {
	const variable = "CHECKPOINT_TEST_MOUNTS"
	if os.Getenv(variable) != "" {
		return true
	}
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$", fmt.Sprint("-seeds=", *seeds))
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
		_, err = w.tryUndo(run.ID)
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
	damaged := w.picture(w.Root)
	_, err := w.tryUndo(run.ID)
	if err == nil || !strings.Contains(err.Error(), "MiB of room") {
		t.Errorf("got %v; want to be told how much room to make", err)
	}
	w.expectPicture(w.Root, damaged)
	free()
	w.undo(run.ID)
	w.expectPicture(w.Root, before)
}

func TestAMountThatCameLaterIsNotEmptied(t *testing.T) {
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

func TestWhatIsMountedInTheCheckoutIsSaved(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newRepo(t)
	w.sh("mkdir data; echo secret >$O/env")
	w.mountSmallDisk(w.Root + "/data")
	w.Must(syscall.Mount(w.Out+"/env", w.Root+"/.env", "", syscall.MS_BIND, ""))
	w.Cleanup(func() { _ = syscall.Unmount(w.Root+"/.env", syscall.MNT_DETACH) })
	undoCase{setup: "echo rows >data/f", run: "rm data/f; echo run >.env", check: "cat data/f $O/env", want: "rows\nsecret"}.try(w)
}

func TestRandomDamageIsUndoneOnAFullDisk(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	refusals := 0
	for seed := range *seeds / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			v.Must(syscall.Mount("small", v.Root, "tmpfs", 0, "size=40m,mode=755"))
			t.Cleanup(func() { _ = syscall.Unmount(v.Root, syscall.MNT_DETACH) })
			v.build()
			before, run := v.picture(v.Root), v.save()
			v.damage()
			v.finish(run)
			// The filler has no name, so it is in no checkpoint.
			filler, err := unix.Open(v.Root, unix.O_TMPFILE|unix.O_WRONLY, 0o600)
			v.Must(err)
			for err == nil {
				_, err = unix.Write(filler, make([]byte, 1<<20))
			}
			damaged := v.picture(v.Root)
			if _, err := v.tryUndo(run.ID); err != nil {
				refusals++
				v.expectPicture(v.Root, damaged)
			}
			unix.Close(filler)
			v.undoAll(run.ID)
			v.expectPicture(v.Root, before)
		})
	}
	if refusals == 0 {
		t.Error("no undo met the full disk")
	}
}
