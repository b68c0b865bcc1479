//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A yard holds every awkward kind of file that a contained process may change,
// and the paths and descriptors that lead to them. None of them leads to a file
// outside the root, however they are combined.
type yard struct {
	files     []*watched
	fds, dirs []int
	plainFD   int
	paths     []string
	procLinks []string // safe only if followed: the links themselves belong to /proc
	nextFD    int
}

type watched struct {
	name string
	fd   int
	last state
}

func (w *watched) look() state {
	s := inspect(procFD(w.fd), true).timeless()
	if s.Mode == "120777" {
		s.Atime = 0 // watching may read a symlink that the call itself never reaches
	}
	return s
}

// Descriptors have fixed numbers, so that two runs compare.
const firstFD, closedFD = 100, 99

func newYard(root string, seed int) *yard {
	y := &yard{nextFD: firstFD}
	name := fmt.Sprint("yard", seed)
	dir := filepath.Join(root, name, "work")
	check(os.MkdirAll(dir+"/dir/sub", 0o755))
	check(os.Chdir(dir))
	for _, file := range []string{"file", "dir/file", "unlinked", "odd (deleted)"} {
		writeFile(file)
	}
	check(os.Mkdir("removed", 0o755))
	check(unix.Mkfifo("fifo", 0o644))
	detour := "../../../" + outsideDir + "/../" + rootDir + "/" + name + "/work/file"
	for link, to := range map[string]string{
		"link": "file", "dirlink": "dir", "sublink": "dir/sub", "absolute": dir + "/file", "chain": "link", "slashed": "file/",
		"dangling": "missing", "loop": "loop", "detour": detour, "byfd": procFD(firstFD + 1), "exit": "../../../" + outsideDir,
	} {
		check(os.Symlink(to, link))
	}
	stamp(filepath.Dir(dir))

	for _, path := range []string{"file", "dir", "dir/file", ".", "..", "fifo", "link", "dangling", "odd (deleted)"} {
		y.watch(path, y.open(cwd, path, unix.O_PATH|unix.O_NOFOLLOW))
		if path == "file" {
			y.plainFD = y.open(cwd, path, unix.O_RDONLY)
		}
	}
	y.open(cwd, "file", unix.O_WRONLY)
	y.dirs = []int{y.open(cwd, "dir", unix.O_RDONLY), y.open(cwd, ".", unix.O_PATH), y.watch("removed", y.open(cwd, "removed", unix.O_RDONLY))}
	y.watch("unlinked", y.open(cwd, "unlinked", unix.O_RDWR))
	check(os.Remove("unlinked"))
	check(os.Remove("removed"))
	y.watch("O_TMPFILE", y.open(cwd, ".", unix.O_TMPFILE|unix.O_RDWR))
	y.watch("memfd", y.keep(must(unix.MemfdCreate("memory", 0))))
	socket := y.watch("socket", y.keep(must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0))))
	check(unix.UtimesNano(procFD(socket), newTimes)) // a new socket can have a dead one's times
	var pipe [2]int
	check(unix.Pipe(pipe[:]))
	y.watch("pipe", y.keep(pipe[0]))
	y.keep(pipe[1])
	deep := y.watch("deep directory", y.keep(digDeep(".")))
	y.dirs = append(y.dirs, deep)
	y.watch("deep file", y.open(deep, "file", unix.O_CREAT|unix.O_RDWR))

	y.paths = []string{
		"file", "./file", "dir", "dir/", "dir/.", "dir/..", "dir//file", "dir/sub/../file", ".", "..", "", "fifo", "odd (deleted)",
		"file/", "file/.", "file/..", "missing", "missing/", "missing/../file", strings.Repeat("n", 256),
		strings.Repeat("./", 2045) + "file", strings.Repeat("./", 2046) + "file",
		"link", "link/", "chain", "slashed", "absolute", "dangling", "dangling/", "loop", "loop/file", "byfd",
		"dirlink", "dirlink/", "dirlink/file", "sublink/..", "sublink/../file",
		detour, "detour", "exit/../" + rootDir + "/" + name + "/work/link", dir + "/file", dir + "/link", "/.." + dir + "/dir/",
		"/proc/self/cwd/file", "/proc/self/cwd/", "/proc/thread-self/cwd/link", "/proc/self/root" + dir + "/file",
		procFD(closedFD), procFD(y.plainFD) + "/",
	}
	for _, fd := range y.dirs {
		y.paths = append(y.paths, procFD(fd)+"/file", procFD(fd)+"/")
	}
	y.procLinks = []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/", "//proc/./self/fd/../fd/", fmt.Sprintf("/proc/%d/fd/", os.Getpid())}
	y.changes()
	return y
}

// digDeep opens a new directory whose full name is longer than PATH_MAX.
func digDeep(under string) int {
	name := strings.Repeat("d", 250)
	dir := must(unix.Open(under, unix.O_PATH|unix.O_CLOEXEC, 0))
	for range 18 {
		check(unix.Mkdirat(dir, name, 0o755))
		next := must(unix.Openat(dir, name, unix.O_RDONLY|unix.O_CLOEXEC, 0))
		check(unix.Close(dir))
		dir = next
	}
	return dir
}

func (y *yard) open(dir int, path string, flags int) int {
	return y.keep(must(unix.Openat(dir, path, flags, 0o644)))
}

func (y *yard) keep(fd int) int {
	check(unix.Dup3(fd, y.nextFD, 0))
	check(unix.Close(fd))
	y.fds = append(y.fds, y.nextFD)
	y.nextFD++
	return y.nextFD - 1
}

func (y *yard) watch(name string, fd int) int {
	y.files = append(y.files, &watched{name: name, fd: fd})
	return fd
}

// changes describes the files that differ from the last look, and gives each
// empty file some content for the next truncation.
func (y *yard) changes() (text string) {
	for _, file := range y.files {
		now := file.look()
		if now != file.last {
			text += fmt.Sprintf("; %s is %+v", file.name, now)
		}
		if strings.HasPrefix(now.Content, "0 bytes") && os.WriteFile(procFD(file.fd), []byte(original), 0) == nil {
			now = file.look()
		}
		file.last = now
	}
	return text
}

func (y *yard) close() {
	for _, file := range y.files {
		_ = unix.Chmod(procFD(file.fd), 0o755) // only eases the clean-up
	}
	for _, fd := range y.fds {
		check(unix.Close(fd))
	}
}
