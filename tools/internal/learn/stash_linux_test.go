package learn

import (
	"errors"
	"os"
	"runtime"
	"testing"

	"github.com/contain/contain/internal/fspath"
	"golang.org/x/sys/unix"
)

func TestRestoreClearsAReadOnlyTree(t *testing.T) {
	// Root passes any mode, so drop its capabilities on a thread that ends with the test.
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir() + "/.tool"
	if err := errors.Join(os.MkdirAll(dir+"/a/b/c", 0o700), os.Chmod(dir+"/a/b", 0), os.Chmod(dir+"/a", 0o555), os.Chmod(dir, 0o555),
		os.MkdirAll(asideName(dir)+"/kept", 0o700)); err != nil {
		t.Fatal(err)
	}
	aside := stash{dirs: []string{dir}}
	err := aside.restore()
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 || entries[0].Name() != "kept" {
		t.Errorf("got %v, and %v", err, entries)
	}
	if _, err := os.Stat(aside.leftovers[0] + "/a"); err != nil {
		t.Errorf("what was in its place is lost: %v", err)
	}
	_ = fspath.RemoveAll(aside.leftovers[0]) // the test's own clean-up cannot
}
