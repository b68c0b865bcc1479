package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A checkpointed is a checkout with a store of its own.
type checkpointed struct {
	*lab
	root, state string
	peakBytes   int64
}

func (l *lab) newCheckpointed(parent, name string, files int) *checkpointed {
	// Each file differs from the others, and is about 1 kB.
	root := l.populate(l.dir(parent, name, "root"), files, strings.Repeat("text ", 200))
	return &checkpointed{lab: l, root: root, state: l.dir(parent, name, "state")}
}

// repeat times a whole run: the launch, the save, and the look for changes.
func (c *checkpointed) repeat() time.Duration {
	cmd := c.command(c.root, c.bin("contain"), "run", "--checkpoint", "--", "true")
	cmd.Env = slices.Concat(cmd.Env, []string{"XDG_STATE_HOME=" + c.state})
	took := bare.time(cmd)
	c.peakBytes = max(c.peakBytes, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	return took
}

func (c *checkpointed) first() time.Duration {
	check(os.RemoveAll(c.state))
	return c.repeat()
}

func (c *checkpointed) storedBytes() (total int64) {
	check(filepath.WalkDir(c.state, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += must(entry.Info()).Size()
		}
		return err
	}))
	return total
}

func (l *lab) checkpoints() []result {
	return slices.Concat(l.checkpointOfRepository(), l.checkpointGrowth())
}

// checkpointOfRepository is on the disk, where a save waits for its data and cp does not.
func (l *lab) checkpointOfRepository() []result {
	c := l.newCheckpointed(l.disk, "checkpoint", manyFiles)
	defer os.RemoveAll(filepath.Dir(c.root))
	git := func(args ...string) time.Duration {
		settings := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
		return bare.time(l.command(c.root, slices.Concat(settings, args)...))
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "files")
	git("gc", "-q")         // as in a clone
	time.Sleep(time.Second) // git rereads files that are as new as its index
	git("status")
	first := race(5, c.first, func() time.Duration {
		copied := c.root + ".copy"
		defer os.RemoveAll(copied)
		return bare.time(l.command(c.root, "cp", "-a", c.root, copied))
	})
	repeated := race(21, c.repeat, func() time.Duration { return git("status") })

	stored := c.storedBytes()
	c.repeat()
	return []result{
		ratio("A run with the first checkpoint of 10,000 files, to `cp -a`", first[0], first[1], 1.5),
		ratio("A run with a repeated checkpoint, to `git status`", repeated[0], repeated[1], 5),
		{measure: "What a repeated checkpoint adds to the store", value: float64(c.storedBytes()-stored) / 1e3, unit: " kB"},
	}
}

func (l *lab) checkpointGrowth() []result {
	small, large := l.newCheckpointed(l.memory, "small", manyFiles), l.newCheckpointed(l.memory, "large", 10*manyFiles)
	defer os.RemoveAll(filepath.Dir(small.root))
	defer os.RemoveAll(filepath.Dir(large.root))
	first := race(5, large.first, small.first)
	repeated := race(7, large.repeat, small.repeat)
	return []result{
		ratio("The first checkpoint of 100,000 files on tmpfs, to that of 10,000", first[0], first[1], 12),
		ratio("The same for a repeated one", repeated[0], repeated[1], 12),
		{measure: "Peak memory with 100,000 files", value: float64(large.peakBytes) / 1e6, unit: " MB", target: 200},
	}
}
