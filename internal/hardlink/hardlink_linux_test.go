package hardlink

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestAFileThatIsOpenForWritingIsLeftAndNamed(t *testing.T) {
	w := newWorld(t)
	w.link("$O/db", "$R/db")
	w.link("$O/read", "$R/read")
	reader, err := os.Open(w.Root + "/read")
	w.Must(err)
	defer reader.Close()
	writer, err := os.OpenFile(w.Root+"/db", os.O_WRONLY|os.O_TRUNC, 0)
	w.Must(err)

	result, err := w.try()
	if !errors.Is(err, errBusy) || !strings.Contains(err.Error(), w.Root+"/db") || result.Files != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	_, err = writer.WriteString("later")
	w.Must(errors.Join(err, writer.Close()))
	if w.detach(); w.read("$R/db") != "later" || w.areLinked("$R/db", "$O/db") {
		t.Error("the later write is lost, or the file is still linked")
	}
}

// inMountNamespace reports whether this process may mount. If not, it runs the
// test again in one that may.
func inMountNamespace(t *testing.T) bool {
	const variable = "HARDLINK_TEST_MOUNTS"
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
	if err != nil && cmd.ProcessState == nil && os.Getenv("CI") != "true" {
		t.Skip("this machine has no user namespaces:", err)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func (w world) mount(source, dir, kind string, flags uintptr, options string) {
	w.Helper()
	w.Must(os.MkdirAll(dir, 0o755))
	w.Must(syscall.Mount(source, dir, kind, flags, options))
	w.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
}

func TestAFullDiskChangesNothing(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	const count = 100
	// The first lack is seen beforehand, and the second only halfway.
	for _, limit := range []string{"size=600k", "nr_inodes=260"} {
		w := newWorld(t)
		disk := w.Home
		w.mount("small", disk, "tmpfs", 0, limit)
		w.Root, w.Out = disk+"/root", disk+"/out"
		w.linkMany(count)
		result, err := w.try()
		if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "the copies need 410 kB") && os.Getpagesize() == 4096 {
			t.Errorf("%s: got %v", limit, err)
		}
		if w.checkNoStage(); result.Files > 0 || w.checkMany(count) != count {
			t.Errorf("%s: some files were replaced", limit)
		}
		w.Must(syscall.Mount("", disk, "", syscall.MS_REMOUNT, "size=64m,nr_inodes=1000"))
		if w.detach().Files != count || w.checkMany(count) > 0 {
			t.Errorf("%s: with room, some files are still linked", limit)
		}
	}
}

func TestMountsInTheRoot(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newWorld(t)
	w.link("$O/f", "~/volume/f", "$R/f")
	w.link("$O/g", "$R/twice/g")
	w.mount(w.Home+"/volume", w.Root+"/volume", "", syscall.MS_BIND, "")
	w.mount(w.Root+"/twice", w.Root+"/again", "", syscall.MS_BIND, "")
	w.detach()
	if w.areLinked("$O/f", "$R/volume/f") || w.areLinked("$O/f", "$R/f") || w.areLinked("$O/g", "$R/again/g") {
		t.Error("a file is still linked")
	}
}
