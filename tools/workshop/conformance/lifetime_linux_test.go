//go:build amd64 || arm64

package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func init() {
	// The survivor says when it is up, and acts once its input ends.
	roles["survivor"] = func(args []string) {
		fmt.Println("up")
		must(io.Copy(io.Discard, os.Stdin))
		chmodAll(args)
	}
	roles["parent"] = func(args []string) {
		cmd := child("survivor", args[1:])
		check(cmd.Start())
		if must(strconv.ParseBool(args[0])) {
			_ = cmd.Wait() // the test kills this process first
		}
	}
}

func (w *world) beginSurvivor(parentWaits bool) session {
	s := w.begin(w.probe("parent", strconv.FormatBool(parentWaits), w.root+"/f", w.outside+"/f"))
	if line, err := bufio.NewReader(s.out).ReadString('\n'); line != "up\n" {
		w.t.Fatalf("the survivor said %q: %v", line, err)
	}
	return s
}

// The output ends only when the last process lets go of it, so this also shows
// that whatever serves the survivor holds no stdio.
func TestSurvivorsAreStillServed(t *testing.T) {
	each(t, withControl(append(guardedLaunchers(t), layeredLaunchers(t)...)), func(t *testing.T, w *world) {
		out, err := w.beginSurvivor(false).finish()
		check(err)
		inside := chmodResult{path: w.root + "/f"}
		if cannotSeeOrphans(w.launcher) {
			inside.errno = refused
		}
		wantChmods(t, out, inside, w.chmodOutside(w.outside+"/f"))
	})
}

func TestKilledGuardOpensNothing(t *testing.T) {
	wrappers := slices.DeleteFunc(guardedLaunchers(t), func(l launcher) bool { return l.inHost })
	each(t, withControl(wrappers), func(t *testing.T, w *world) {
		s := w.beginSurvivor(true)
		if w.guarded { // the command dies with its supervisor
			check(unix.Kill(childOf(s.Process.Pid), unix.SIGKILL))
			awaitDeath(s.Process.Pid)
		} else {
			check(s.Process.Kill())
		}
		out, _ := s.finish()
		var errno unix.Errno
		if w.guarded {
			errno = unix.ENOSYS
			_, out, _ = strings.Cut(out, "\n") // the front's last words
		}
		wantChmods(t, out, chmodResult{w.root + "/f", errno}, chmodResult{w.outside + "/f", errno})
	})
}

// The supervisor outlives a front that is killed, and goes on guarding the others.
func TestKilledFrontLeavesTheGuard(t *testing.T) {
	wrappers := slices.DeleteFunc(guardedLaunchers(t), func(l launcher) bool { return l.inHost })
	each(t, withControl(wrappers), func(t *testing.T, w *world) {
		s := w.beginSurvivor(true)
		check(s.Process.Kill())
		out, _ := s.finish()
		wantChmods(t, out, chmodResult{path: w.root + "/f"}, w.chmodOutside(w.outside+"/f"))
	})
}

// childOf returns the pid of a process's only child, such as a front's supervisor.
func childOf(pid int) int {
	for _, stat := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		text, _ := os.ReadFile(stat)
		if fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:])); len(fields) > 1 && fields[1] == strconv.Itoa(pid) {
			return must(strconv.Atoi(filepath.Base(filepath.Dir(stat))))
		}
	}
	panic("no child")
}

// awaitDeath leaves the child to be reaped.
func awaitDeath(child int) {
	for unix.Waitid(unix.P_PID, child, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR { //nolint:revive // the call is the work
	}
}
