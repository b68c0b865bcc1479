//go:build unix

package why

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/contain/contain/internal/fspath"
	"golang.org/x/sys/unix"
)

// mayChange tries whether the boundary lets this process change a path that
// exists. It leaves the path's contents as they are.
func mayChange(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	// access(2) knows of modes and read-only mounts, and nothing of Landlock.
	err = unix.Access(path, unix.W_OK)
	if errors.Is(err, unix.EROFS) || errors.Is(err, unix.EPERM) {
		return false
	}
	// A read-only mode hides the boundary's answer, and opening a FIFO would wake
	// its reader. The directory's answer holds for them too.
	modeForbids := err != nil
	canBeTried := info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0
	if modeForbids || !canBeTried {
		return path != filepath.Dir(path) && !onAnotherMount(path) && mayChange(filepath.Dir(path))
	}
	if info.IsDir() {
		return mayCreateIn(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if errors.Is(err, unix.ETXTBSY) { // a program that is running
		return mayChange(filepath.Dir(path))
	}
	if err != nil {
		return errors.Is(err, unix.ENXIO) // a device's own objection comes after the boundary's
	}
	return file.Close() == nil
}

// mayConnect tries whether the boundary lets this process connect to a socket.
//
// Its server should not see a client come and go. So on Linux it tries with a
// socket that is connected already, which the kernel notices only after the boundary
// has had its say.
func mayConnect(path string) bool {
	for _, kind := range []int{unix.SOCK_STREAM, unix.SOCK_DGRAM, unix.SOCK_SEQPACKET} {
		if err := tryConnect(path, kind); !errors.Is(err, unix.EPROTOTYPE) {
			return !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.EPERM)
		}
	}
	return true
}

func tryConnect(path string, kind int) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, kind, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pair[0])
	defer unix.Close(pair[1])
	fd := pair[0]
	if runtime.GOOS != "linux" {
		if fd, err = unix.Socket(unix.AF_UNIX, kind, 0); err != nil {
			return err
		}
		defer unix.Close(fd)
	}
	_ = unix.SetNonblock(fd, true) // a busy server must not hold up the answer
	return unix.Connect(fd, &unix.SockaddrUnix{Name: path})
}

func mayCreateIn(dir string) bool {
	err := createNameless(dir)
	if errors.Is(err, errors.ErrUnsupported) {
		err = createAndRemove(dir)
	}
	return err == nil || fspath.IsDiskFull(err)
}

func createAndRemove(dir string) error {
	file, err := os.CreateTemp(dir, ".contain-why-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// onAnotherMount reports whether a directory lies on another file system than its parent.
func onAnotherMount(path string) bool {
	return fspath.IsDir(path) && !sameDevice(path, filepath.Dir(path))
}

// isInPrivateTemp reports whether a writable path lies on the run's own /tmp or
// /dev/shm, and not in a grant that is mounted there. No run is granted the
// host's /tmp, so one that can write /tmp has its own.
func isInPrivateTemp(path string) bool {
	if !fspath.IsDir(path) {
		path = filepath.Dir(path) // on an overlay, only directories tell the mount's device
	}
	for _, temp := range []string{"/tmp", "/dev/shm"} {
		if fspath.Within(temp, path) && sameDevice(temp, path) {
			return mayChange("/tmp")
		}
	}
	return false
}

func sameDevice(a, b string) bool {
	var statA, statB unix.Stat_t
	return unix.Stat(a, &statA) == nil && unix.Stat(b, &statB) == nil && statA.Dev == statB.Dev
}
