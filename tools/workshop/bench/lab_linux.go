package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

// A lab is the directories and binaries of one run.
type lab struct {
	disk, memory string
	env          []string
	bars         []bar
}

func newLab() *lab {
	l := &lab{disk: must(os.MkdirTemp("", "bench")), memory: must(os.MkdirTemp("/dev/shm", "bench"))}
	l.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.dir(l.disk, "home"), "GOFLAGS=-buildvcs=false"}
	const module = "github.com/contain/contain/"
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", l.dir(l.disk, "bin"), // as released
		module+"tools/cmd/contain", module+"helper/cmd/contain-helper", module+"tools/workshop/bench/minimal")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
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
	cmd.Dir, cmd.Env, cmd.Stderr = dir, l.env, os.Stderr
	return cmd
}

// populate writes count small files into dir, a hundred to a directory.
func (l *lab) populate(dir string, count int, content string) string {
	for i := range count {
		check(os.WriteFile(filepath.Join(l.dir(dir, fmt.Sprint("d", i/100)), fmt.Sprint("f", i)), fmt.Appendln(nil, content, i), 0o644))
	}
	return dir
}

// A trial does something once and returns how long the measured part took.
type trial func() time.Duration

// A starter is cmd.Start, or something in its place.
type starter func(*exec.Cmd) error

var bare starter = (*exec.Cmd).Start

func contained(root string, gaps ...core.Gap) starter {
	policy := must(must(core.NewPolicy(root)).Accept(gaps...))
	return func(cmd *exec.Cmd) error { return linux.Start(policy, cmd, linux.Options{}) }
}

const withoutGuard = "The same without the guard"

func unguarded(root string) starter { return contained(root, core.GapMetadata, core.GapTruncate) }

func (start starter) time(cmd *exec.Cmd) time.Duration {
	begin := time.Now()
	check(start(cmd))
	check(cmd.Wait())
	return time.Since(begin)
}

func (l *lab) launch(start starter, dir string, argv ...string) trial {
	return func() time.Duration { return start.time(l.command(dir, argv...)) }
}

// race returns each trial's median. The order is shuffled in every round, so
// that noise and one trial's aftermath fall on all alike.
func race(rounds int, trials ...trial) []time.Duration {
	random := rand.New(rand.NewPCG(1, 1))
	times := make([][]time.Duration, len(trials))
	for range rounds {
		for _, i := range random.Perm(len(trials)) {
			times[i] = append(times[i], trials[i]())
		}
	}
	medians := make([]time.Duration, len(trials))
	for i, all := range times {
		slices.Sort(all)
		medians[i] = all[len(all)/2]
	}
	return medians
}

func ratio(measure string, got, base time.Duration, target float64) result {
	return result{measure, float64(got) / float64(base), "x", target, short(got) + " against " + short(base)}
}

// short keeps three significant digits.
func short(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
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
