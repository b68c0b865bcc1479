//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// Each of these makes a root process into a caller with fewer rights than its guard.
var demotions = map[string]func(){
	"setuid": func() {
		check(syscall.Setgroups([]int{otherID}))
		check(syscall.Setgid(ordinaryID))
		check(syscall.Setuid(ordinaryID))
	},
	"seteuid":  func() { check(syscall.Seteuid(ordinaryID)) },
	"setfsuid": func() { check(unix.Setfsuid(ordinaryID)) },
	"capset":   func() { check(sys(unix.SYS_CAPSET, ints(unix.LINUX_CAPABILITY_VERSION_3, 0), make([]byte, 24))) },
}

func init() {
	roles["demoted"] = func(args []string) {
		check(os.Chmod("f", 0o644)) // lets the guard meet this thread as root first
		demotions[args[0]]()
		for _, path := range demotedPaths {
			for _, err := range []error{
				unix.Chmod(path, 0o2666), unix.Chown(path, -1, otherID), unix.Chown(path, otherID, -1),
				unix.UtimesNano(path, newTimes), unix.UtimesNano(path, nil), unix.Truncate(path, 1),
				unix.Setxattr(path, newXattr, value, 0), unix.Setxattr(path, "trusted.new", value, 0),
			} {
				fmt.Println(path, result(errnoOf(err)))
			}
		}
	}
	roles["chroot"] = func(args []string) {
		check(unix.Chroot(args[0]))
		check(os.Chdir("/"))
		chmodAll(args[1:])
	}
	roles["noexec"] = func(args []string) {
		_ = unix.MountSetattr(cwd, args[0], 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOEXEC}) // the test looks at the mount
	}
	roles["mount"] = func(args []string) { fmt.Print(result(errnoOf(unix.Mount("none", args[0], "tmpfs", 0, "")))) }
}

var demotedPaths = []string{"root's", "writable", "user's", "root's private/user's", "user's private/root's"}

// The guard must not lend its rights to a caller that gave them up.
func TestRootDemotedCallerGetsItsOwnResults(t *testing.T) {
	needRoot(t)
	play := func(w *world, how string) (string, snapshot) {
		dir := w.root + "/"
		for _, private := range []string{"root's private", "user's private"} {
			check(os.Mkdir(dir+private, 0o700))
		}
		for _, path := range demotedPaths {
			writeFile(dir + path)
		}
		check(os.Chmod(dir+"writable", 0o666))
		for _, path := range []string{"user's", "user's private", "root's private/user's"} {
			check(os.Chown(dir+path, ordinaryID, ordinaryID))
		}
		stamp(w.root)
		return w.output(w.probe("demoted", how)), snap(w.root).timeless()
	}
	for how := range demotions {
		t.Run(how, func(t *testing.T) {
			want, wantFiles := play(newWorld(t), how)
			for _, errno := range []unix.Errno{0, unix.EPERM, unix.EACCES} {
				if !strings.Contains(want, result(errno)) {
					t.Errorf("control: no call %s:\n%s", result(errno), want)
				}
			}
			each(t, few(guardedLaunchers(t)), func(t *testing.T, w *world) {
				got, files := play(w, how)
				if diff := wantFiles.diff(files); got != want || diff != "" {
					t.Errorf("unwrapped:\n%s\nguarded:\n%s%s", want, got, diff)
				}
			})
		})
	}
}

// After chroot, one path means different files to the caller and to the guard.
func TestRootChroot(t *testing.T) {
	needRoot(t)
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		for _, jail := range []string{w.root + "/jail", w.outside + "/jail"} {
			check(os.MkdirAll(jail+w.root, 0o755))
			check(os.Symlink("/linked", jail+"/link"))
			var want []chmodResult
			for _, path := range []string{w.root + "/f", "/f", "/linked"} {
				writeFile(jail + path)
				if r := w.chmodOutside(jail + path); strings.HasPrefix(jail, w.outside) {
					want = append(want, r)
				} else {
					want = append(want, chmodResult{path: r.path})
				}
			}
			wantChmods(t, w.output(w.probe("chroot", jail, w.root+"/f", "../f", "link")), want...)
		}
		for _, path := range []string{w.root + "/f", w.outside + "/f"} {
			if mode := must(os.Stat(path)).Mode(); mode != 0o644 {
				t.Errorf("%s lies beyond the jail, and now has mode %v", path, mode)
			}
		}
	})
}

func TestRootCannotMount(t *testing.T) {
	needRoot(t)
	each(t, withControl(append(few(launchers(t)), layeredLaunchers(t)[0])), func(t *testing.T, w *world) {
		got := w.output(w.probe("mount", w.outside))
		mounted := unix.Unmount(w.outside, 0) == nil
		if want := w.name == unwrapped.name; mounted != want {
			t.Errorf("mounted: %v; the call %s", mounted, got)
		}
		if reports := w.reported(); w.watches && (len(reports) != 1 || reports[0].Op != core.OpMount) {
			t.Errorf("reported %+v", reports)
		}
	})
}

func TestRootMountsCountWhereTheyLie(t *testing.T) {
	needRoot(t)
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		for _, dir := range []string{w.root + "/m", w.outside + "/m"} {
			check(os.Mkdir(dir, 0o755))
			check(unix.Mount("none", dir, "tmpfs", 0, ""))
			t.Cleanup(func() { check(unix.Unmount(dir, unix.MNT_DETACH)) })
			writeFile(dir + "/f")
			writeFile(dir + "/g")
		}
		wantChmods(t, w.output(w.probe("chmod", "m/f", w.root+"/m/g", "../outside/m/f")),
			chmodResult{path: w.root + "/m/f"}, chmodResult{path: w.root + "/m/g"}, w.chmodOutside(w.outside+"/m/f"))

		w.output(w.probe("noexec", w.outside+"/m"))
		var mount unix.Statfs_t
		check(unix.Statfs(w.outside+"/m", &mount))
		if changed := mount.Flags&unix.ST_NOEXEC != 0; changed == w.guarded {
			t.Errorf("the outside mount's options changed: %v", changed)
		}
	})
}

// Most containers give their user one group, so that no chown can change anything.
func TestRootRerunsTheWaysWithNoSecondGroup(t *testing.T) {
	rerunAs(t, &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}, "-test.short", "-test.run=^TestWays$/^process$/^layer$")
}
