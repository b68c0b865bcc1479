//go:build amd64 || arm64

package conformance

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// layoutIoctls change how btrfs or F2FS stores a file that is open only for reading.
var layoutIoctls = []int{
	0x50009402, // BTRFS_IOC_DEFRAG
	0x40309410, // BTRFS_IOC_DEFRAG_RANGE
	0xc010f508, // F2FS_IOC_DEFRAGMENT
	0x8008f512, // F2FS_IOC_RELEASE_COMPRESS_BLOCKS
	0x8008f513, // F2FS_IOC_RESERVE_COMPRESS_BLOCKS
}

func init() {
	roles["layout"] = func(args []string) {
		fd := must(unix.Open(args[0], unix.O_RDONLY, 0))
		for _, command := range layoutIoctls {
			fmt.Println(result(errnoOf(sys(unix.SYS_IOCTL, fd, command, make([]byte, 48)))))
		}
	}
	roles["read-only"] = func(args []string) {
		attr := longs(unix.MOUNT_ATTR_RDONLY, 0, 0, 0)
		fmt.Print(result(errnoOf(closing(call(unix.SYS_OPEN_TREE_ATTR, cwd, args[0], 0, attr, len(attr))))))
	}
}

// On another file system these calls change nothing, but the answer still shows
// whether they got as far as the file.
func TestLayoutIoctlsDoNotReachAnOutsideFile(t *testing.T) {
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		got := w.output(w.probe("layout", w.outside+"/f"))
		want := 0
		if w.guarded {
			want = len(layoutIoctls)
		}
		if strings.Count(got, result(refused)) != want {
			t.Errorf("want %d refusals, got:\n%s", want, got)
		}
	})
}

func TestRootCannotChangeAMountWithOpenTreeAttr(t *testing.T) {
	needRoot(t)
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		dir := w.outside + "/m"
		check(os.Mkdir(dir, 0o755))
		check(unix.Mount("none", dir, "tmpfs", 0, ""))
		t.Cleanup(func() { check(unix.Unmount(dir, unix.MNT_DETACH)) })

		got := w.output(w.probe("read-only", dir))
		var mount unix.Statfs_t
		check(unix.Statfs(dir, &mount))
		changed := mount.Flags&unix.ST_RDONLY != 0
		kernelHasCall := got != result(unix.ENOSYS) // from Linux 6.15
		if w.guarded && (changed || got != result(unix.EPERM)) || !w.guarded && changed != kernelHasCall {
			t.Errorf("the call %s; the mount became read-only: %v", got, changed)
		}
	})
}

// The guard must see the root only on the command's own mounts, since under the
// namespace layer those are what protects a path inside it.
func TestRootGuardDoesNotUseAnotherProcessesMounts(t *testing.T) {
	needRoot(t)
	each(t, withControl(few(guardedLaunchers(t))), func(t *testing.T, w *world) {
		other := w.probe("survivor")
		other.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
		input := must(other.StdinPipe())
		check(other.Start())
		defer func() { check(errors.Join(input.Close(), other.Wait())) }()

		path := w.root + "/f"
		out := w.output(w.probe("chmod", fmt.Sprintf("/proc/%d/root%s", other.Process.Pid, path)))
		wantChmods(t, out, w.chmodOutside(path))
	})
}
