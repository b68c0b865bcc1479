//go:build amd64 || arm64

package conformance

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func init() {
	roles["touch"] = func(args []string) {
		for _, times := range touches {
			fmt.Println(result(errnoOf(sys(unix.SYS_UTIMENSAT, cwd, args[0], times, 0))))
		}
	}
}

// The kernel prints a removed directory as "NAME (deleted)", which is also a name
// that its sibling can have.
func TestARemovedGrantPassesToNoOtherDirectory(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		granted := w.base + "/" + grantedDir
		paths := []string{w.root + " (deleted)/f", granted + " (deleted)/f", w.root + "/f"}
		s := w.begin(w.probe(append([]string{"survivor"}, paths...)...))
		if line, err := bufio.NewReader(s.out).ReadString('\n'); line != "up\n" {
			t.Fatalf("the command said %q: %v", line, err)
		}
		check(os.RemoveAll(w.root))
		check(os.Remove(granted))
		var want []chmodResult
		for _, path := range paths {
			check(os.Mkdir(strings.TrimSuffix(path, "/f"), 0o755))
			writeFile(path)
			want = append(want, w.chmodOutside(path))
		}
		check(s.in.Close())
		wantChmods(t, must(s.finish()), want...)
	})
}

// touches are the times that the role "touch" sets: the present, in each of its
// spellings, and last a time of the caller's choosing.
var touches = []any{
	0,
	longs(0, unix.UTIME_NOW, 0, unix.UTIME_NOW),
	longs(0, unix.UTIME_OMIT, 0, unix.UTIME_NOW),
	longs(0, unix.UTIME_NOW, chosenTime, 0),
}

const chosenTime = 12e8

// A terminal stands in for /dev/null, which is not a test's to change.
func TestAWritableDeviceCanBeTouchedButNotBackdated(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		master, terminal, err := pty.Open()
		check(err)
		defer master.Close()
		defer terminal.Close()
		stamp(terminal.Name())
		before := must(terminal.Stat())

		got := w.output(w.probe("touch", terminal.Name()))
		want := strings.Repeat(result(0)+"\n", len(touches)-1) + result(w.chmodOutside("").errno) + "\n"
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		after := must(terminal.Stat())
		touched, backdated := after.ModTime().After(before.ModTime()), after.ModTime().Unix() == chosenTime
		if !touched || backdated == w.guarded || after.Mode() != before.Mode() {
			t.Errorf("it went from %v, %v to %v, %v", before.Mode(), before.ModTime(), after.Mode(), after.ModTime())
		}
	})
}
