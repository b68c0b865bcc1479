package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// hardLinks measures what a launch pays to look for hard links, as the difference
// from a launch that does not look, and what it pays once to detach them.
func (l *lab) hardLinks() (results []result) {
	for _, files := range []int{manyFiles, 10 * manyFiles} {
		if !quick || files == manyFiles {
			results = append(results, l.hardLinksAmong(files)...)
		}
	}
	return results
}

func (l *lab) hardLinksAmong(files int) []result {
	dir := l.dir(l.disk, "hardlinks")
	defer os.RemoveAll(dir)
	store, root := l.populate(l.dir(dir, "store"), files, "text"), l.dir(dir, "root")
	timed := func(argv ...string) trial {
		return func() time.Duration { return bare.time(l.command(root, argv...)) }
	}
	git := func(args ...string) trial {
		return timed(slices.Concat([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args)...)
	}
	launch, blind := timed(l.bin("contain"), "run", "--", "true"), timed(l.bin("contain"), "run", "--accept-gap", "hardlinks", "--", "true")
	repeated := func(what string, target float64) result {
		time.Sleep(time.Second) // git rereads files that are as new as its index
		git("status")()
		times := race(15, launch, blind, git("status"))
		return ratio(fmt.Sprintf("Looking for hard links among %d %s files, to `git status`", files, what), times[0]-times[1], times[2], target)
	}

	timed("cp", "-al", store, "files")()
	timed("sync", "-f", ".")()
	first := launch()
	copied := timed("sh", "-c", "cp -a files ../copy && sync -f .")()
	check(os.WriteFile(filepath.Join(root, ".gitignore"), []byte("files\n"), 0o644))
	git("init", "-q")()
	ignored := repeated("ignored", 0)
	git("add", "-f", "files")()
	git("commit", "-qm", "files")()
	git("gc", "-q")() // as in a clone
	check(os.Remove(filepath.Join(root, ".gitignore")))
	return []result{
		repeated("tracked", 1),
		ignored,
		ratio(fmt.Sprintf("Detaching %d linked files, to `cp -a` and `sync`", files), first, copied, 0),
	}
}
