package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A checkpointed is a repository with a home and a store of its own. It is on the
// disk, where a save waits for its data and cp does not.
type checkpointed struct {
	*lab
	top, root, home string
	flags           []string
	peakBytes       int64
}

// newCheckpointed commits so many files, each of about 1 kB and unlike the others.
func (l *lab) newCheckpointed(files int) *checkpointed {
	top := l.dir(l.disk, "checkpoint")
	c := &checkpointed{lab: l, top: top, home: l.dir(top, "home"), root: l.populate(l.dir(top, "root"), files, strings.Repeat("text ", 200))}
	c.git("init", "-q")
	c.git("add", ".")
	c.git("commit", "-qm", "files", "--allow-empty")
	c.git("gc", "-q")       // as in a clone
	time.Sleep(time.Second) // git rereads files that are as new as its index
	c.git("status")
	return c
}

func (c *checkpointed) remove() { check(os.RemoveAll(c.top)) }

func (c *checkpointed) git(args ...string) time.Duration {
	settings := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
	return bare.time(c.command(c.root, slices.Concat(settings, args)...))
}

func (c *checkpointed) contain(args ...string) *exec.Cmd {
	cmd := c.command(c.root, append([]string{c.bin("contain")}, args...)...)
	cmd.Env = slices.Concat(cmd.Env, []string{"HOME=" + c.home, "PATH=" + filepath.Dir(c.bin("contain")) + ":" + os.Getenv("PATH")})
	cmd.Stderr = nil // the summaries
	return cmd
}

// run returns a command line that differs from a launch by the checkpoint alone.
func (c *checkpointed) run(checkpoint string, argv ...string) *exec.Cmd {
	return c.contain(slices.Concat([]string{"run", "--accept-gap", "hardlinks", "--checkpoint=" + checkpoint}, c.flags, []string{"--"}, argv)...)
}

// repeat times a whole run: the launch, the save, and the look for changes at its end.
func (c *checkpointed) repeat() time.Duration {
	cmd := c.run("on", "true")
	took := bare.time(cmd)
	c.peakBytes = max(c.peakBytes, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	return took
}

func (c *checkpointed) first() time.Duration {
	check(os.RemoveAll(c.home + "/.local"))
	syscall.Sync() // or the save would wait for what the last copy left to write
	return c.repeat()
}

func (c *checkpointed) storedBytes() (total int64) {
	check(filepath.WalkDir(c.home+"/.local", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += must(entry.Info()).Size()
		}
		return err
	}))
	return total
}

// measure compares runs with copies of the given paths, and with git status.
func (c *checkpointed) measure(what string, rounds int, copied ...string) []result {
	first := race(rounds, c.first, func() time.Duration {
		defer os.RemoveAll(c.top + "/copy")
		syscall.Sync()
		return bare.time(c.command(c.root, slices.Concat([]string{"cp", "-a"}, copied, []string{c.dir(c.top, "copy")})...))
	})
	c.repeat() // it reads the files that were too new to be trusted
	repeated := race(11, c.repeat, func() time.Duration { return c.git("status") })
	return []result{
		ratio("A run with the first checkpoint of "+what+", to `cp -a`", first[0], first[1], 1),
		ratio("A run with a repeated one, to `git status`", repeated[0], repeated[1], 3),
		{measure: "Their peak memory", value: float64(c.peakBytes) / 1e6, unit: " MB", target: 200},
	}
}

func (l *lab) checkpoints() (results []result) {
	for _, files := range []int{manyFiles, 10 * manyFiles} {
		c := l.newCheckpointed(scaled(files))
		results = append(results, c.measure(fmt.Sprint(files, " files"), 3, c.root)...)
		if files > manyFiles {
			results = append(results, c.oneFileStep())
		}
		c.remove()
	}
	return results
}

// scaled shrinks a size for a quick run.
func scaled(size int) int {
	if quick {
		return max(size/100, 1)
	}
	return size
}

func writeNoise(path string, size int) {
	file := must(os.Create(path))
	must(io.CopyN(file, rand.Reader, int64(size)))
	check(file.Close())
}

// realisticProject has what people's have besides their sources.
func (l *lab) realisticProject() []result {
	c := l.newCheckpointed(scaled(2000))
	defer c.remove()
	c.flags = []string{"--provider", "claude"}
	check(os.WriteFile(c.root+"/.gitignore", []byte("node_modules\ndata\n"), 0o644))
	check(os.WriteFile(c.root+"/package.json", []byte("{}\n"), 0o644))
	for i := range scaled(2500) {
		l.populate(l.dir(c.root, "node_modules", fmt.Sprint("package", i)), 20, "code")
	}
	writeNoise(l.dir(c.root, "data")+"/model", scaled(1<<30))
	for i := range 1000 {
		writeNoise(fmt.Sprint(c.root, "/data/sample", i), scaled(1<<20))
	}
	for i := range 2000 {
		writeNoise(fmt.Sprint(l.dir(c.home, ".claude/projects", fmt.Sprint(i/50)), "/", i, ".jsonl"), scaled(512<<10))
	}
	results := c.measure("a project with 2 GB of data, 50,000 files in `node_modules` and 1 GB of agent state", 1, c.root, c.home+"/.claude")
	results[1].target = 0 // git status looks at none of that

	stored := c.storedBytes()
	check(c.run("on", "dd", "if=/dev/zero", "of=data/model", "bs=1", "count=1", "seek=5000000", "conv=notrunc").Run())
	return append(results, result{measure: "What one changed byte in a file of 1 GB adds to the store", value: float64(c.storedBytes()-stored) / 1e6, unit: " MB", target: 5})
}
