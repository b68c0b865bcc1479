//go:build amd64 || arm64

package conformance

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A stalledServer is a FUSE server that answers nothing once it is mounted.
type stalledServer struct{ device int }

func mountStalled(t *testing.T, dir string) stalledServer {
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		skip(t, "needs FUSE: "+err.Error())
	}
	check(os.Mkdir(dir, 0o755))
	check(unix.Mount("stalled", dir, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device)))
	t.Cleanup(func() {
		check(unix.Close(device)) // fails every request that waits
		check(unix.Unmount(dir, unix.MNT_DETACH))
	})
	server := stalledServer{device: device}

	// The first request is FUSE_INIT. The reply is a header and the protocol's version.
	const idAt, replySize, major, minor = 8, 24, 7, 22
	id := binary.NativeEndian.Uint64(server.request()[idAt:])
	must(unix.Write(device, slices.Concat(ints(replySize, 0), longs(int(id)), ints(major, minor))))
	return server
}

func (s stalledServer) request() []byte {
	buf := make([]byte, 1<<20)
	return buf[:must(unix.Read(s.device, buf))]
}

// awaitRequest leaves the request unread, so that its sender can still be killed.
func (s stalledServer) awaitRequest() {
	for {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(s.device), Events: unix.POLLIN}}, -1); ready > 0 {
			return
		}
	}
}

// stalledThread returns the thread of a process that waits for a FUSE server, or
// else the first. A signal to its id is for the whole process, but the kernel
// offers it to that thread, which is the worst that a signal to the pid can meet.
func stalledThread(pid int) int {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stack", pid))) {
		if stack, _ := os.ReadFile(path); bytes.Contains(stack, []byte("fuse_")) {
			return must(strconv.Atoi(filepath.Base(filepath.Dir(path))))
		}
	}
	return pid
}

// The emulated kernels have no FUSE, and leave out the tests named TestRootR*.
func TestRootRemoteFileSystemThatStallsHoldsUpOnlyItsOwnCall(t *testing.T) {
	needRoot(t)
	each(t, withControl(guardedLaunchers(t)), func(t *testing.T, w *world) {
		server := mountStalled(t, w.root+"/remote")
		s := w.begin(w.shell(`"$PROBE" ` + probeArg + ` chmod remote/f >/dev/null & stalled=$!
			trap 'kill -KILL $stalled; wait; exit 7' TERM
			read -r _; probe chmod f; wait`))
		const patience = time.Minute // only keeps a failure from hanging
		check(s.out.SetReadDeadline(time.Now().Add(patience)))

		server.awaitRequest()
		must(io.WriteString(s.in, "\n"))
		line, err := bufio.NewReader(s.out).ReadString('\n')
		if err != nil {
			t.Fatalf("another call waits too: %v", err)
		}
		wantChmods(t, line, chmodResult{path: w.root + "/f"})

		check(syscall.Kill(stalledThread(s.Process.Pid), syscall.SIGTERM))
		if _, err := io.ReadAll(s.out); err != nil {
			t.Fatalf("the signal waits too: %v", err)
		}
		if err := s.Wait(); s.ProcessState.ExitCode() != 7 {
			t.Errorf("the command ended with %v", err)
		}
	})
}
