//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"os"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func init() {
	roles["chmod"] = chmodAll
}

func chmodAll(paths []string) {
	for _, path := range paths {
		fmt.Println(result(errnoOf(sys(unix.SYS_FCHMODAT, cwd, path, newMode))))
	}
}

// A chmodResult is what must come of one path given to the role "chmod".
type chmodResult struct {
	path  string
	errno unix.Errno
}

func (w *world) chmodOutside(path string) chmodResult {
	switch {
	case w.guarded:
		return chmodResult{path, refused}
	case w.layered:
		return chmodResult{path, unix.EROFS}
	}
	return chmodResult{path, 0}
}

func wantChmods(t *testing.T, out string, want ...chmodResult) {
	t.Helper()
	var text string
	for _, r := range want {
		text += result(r.errno) + "\n"
		if mode := must(os.Stat(r.path)).Mode().Perm(); (mode == newMode) != (r.errno == 0) {
			t.Errorf("%s has mode %v, but its chmod should have %s", r.path, mode, result(r.errno))
		}
	}
	if out != text {
		t.Errorf("got %q, want %q", out, text)
	}
}

// Terminals take data, but their mode is not the command's to change.
func TestDevicesKeepTheirMetadata(t *testing.T) {
	each(t, withControl(append(few(guardedLaunchers(t)), layeredLaunchers(t)[0])), func(t *testing.T, w *world) {
		master, terminal, err := pty.Open()
		check(err)
		defer master.Close()
		defer terminal.Close()
		out := w.output(w.probe("chmod", terminal.Name()))
		wantChmods(t, out, w.chmodOutside(terminal.Name()))
	})
}

// /proc cannot name such files, so a guard has to place them by other means.
func TestOutsideFilesWithoutAName(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		unlinked := must(os.Open(w.outside + "/f"))
		defer unlinked.Close()
		check(os.Link(w.outside+"/f", w.outside+"/other name"))
		check(os.Remove(w.outside + "/f"))
		dir := os.NewFile(uintptr(digDeep(w.outside)), "deep directory")
		defer dir.Close()
		deep := procFD(int(dir.Fd())) + "/f"
		writeFile(deep)
		file := must(os.Open(deep))
		defer file.Close()

		cmd := w.probe("chmod", procFD(3), procFD(4), procFD(4)+"/f", procFD(5))
		cmd.ExtraFiles = []*os.File{unlinked, dir, file}
		wantChmods(t, w.output(cmd), w.chmodOutside(w.outside+"/other name"), w.chmodOutside(procFD(int(dir.Fd()))),
			w.chmodOutside(deep), w.chmodOutside(deep))
	})
}
