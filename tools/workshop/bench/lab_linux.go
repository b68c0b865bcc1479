package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/contain/contain/tools/workshop/internal/released"
	"golang.org/x/sys/unix"
)

// A lab is the directories and binaries of one run.
type lab struct {
	disk, memory string
	env          []string
	stderr       *os.File
	bars         []bar
}

func newLab() *lab {
	// Not in /tmp: a root there is a special case for the private /tmp.
	l := &lab{disk: must(os.MkdirTemp("/var/tmp", "bench")), memory: must(os.MkdirTemp("/dev/shm", "bench"))}
	l.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.dir(l.disk, "home"), "GOFLAGS=-buildvcs=false"}
	// A pipe, since a run that inherits an outside file keeps the guard, even in namespaces.
	messages, stderr, err := os.Pipe()
	check(err)
	l.stderr = stderr
	go func() { _, _ = io.Copy(os.Stderr, messages) }()
	check(released.Build(must(released.Checkout()), l.dir(l.disk, "bin"),
		"./tools/cmd/contain", "./helper/cmd/contain-helper", "./tools/workshop/bench/minimal"))
	return l
}

func (l *lab) close() {
	check(os.RemoveAll(l.disk))
	check(os.RemoveAll(l.memory))
}

func (l *lab) dir(parts ...string) string {
	dir := filepath.Join(parts...)
	check(os.MkdirAll(dir, 0o755))
	return dir
}

func (l *lab) bin(name string) string { return filepath.Join(l.disk, "bin", name) }

func (l *lab) command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, l.env, l.stderr
	return cmd
}

// populate writes count small files into dir, a hundred to a directory.
func (l *lab) populate(dir string, count int, content string) string {
	for i := range count {
		check(os.WriteFile(filepath.Join(l.dir(dir, fmt.Sprint("d", i/100)), fmt.Sprint("f", i)), fmt.Appendln(nil, content, i), 0o644))
	}
	return dir
}

func machine() string {
	var system unix.Utsname
	check(unix.Uname(&system))
	release, _, _ := strings.Cut(unix.ByteSliceToString(system.Release[:]), "-")
	_, model, _ := strings.Cut(string(must(os.ReadFile("/proc/cpuinfo"))), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	user := "an ordinary user"
	if os.Geteuid() == 0 {
		user = "root"
	}
	return fmt.Sprintf("Linux %s on %d cores of %s, %s, as %s.", release, runtime.NumCPU(), model, runtime.Version(), user)
}
