package main

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

const manyFiles = 10000

// compare races a workload bare and under linux.Start, launch included. Landlock
// alone runs too, to show the guard's share.
func compare(measure string, rounds int, target float64, root string, work func(starter) time.Duration) []result {
	var trials []trial
	for _, start := range []starter{bare, contained(root), unguarded(root)} {
		trials = append(trials, func() time.Duration { return work(start) })
	}
	m := race(rounds, trials...)
	return []result{ratio(measure+", to bare", m[1], m[0], target), ratio(withoutGuard, m[2], m[0], 0)}
}

func (l *lab) untar() []result {
	root, archive := l.dir(l.memory, "tar"), filepath.Join(l.memory, "files.tar")
	check(l.command(l.populate(l.dir(l.memory, "files"), manyFiles, "x"), "tar", "cf", archive, ".").Run())
	return compare("`tar x` of 10,000 files on tmpfs", 21, 1.8, root, func(start starter) time.Duration {
		out := l.dir(root, "out")
		defer os.RemoveAll(out)
		return start.time(l.command(out, "tar", "xf", archive))
	})
}

func (l *lab) git() []result {
	root := l.dir(l.memory, "git")
	git := func(start starter, args ...string) time.Duration {
		settings := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
		return start.time(l.command(root, slices.Concat(settings, args)...))
	}
	git(bare, "init", "-q")
	for _, branch := range []string{"one", "two"} {
		git(bare, "checkout", "-qb", branch)
		l.populate(root, manyFiles, branch)
		git(bare, "add", ".")
		git(bare, "commit", "-qm", branch)
	}
	time.Sleep(time.Second) // git rereads files that are as new as its index
	return slices.Concat(
		compare("`git status` of 10,000 files", 301, 1.03, root, func(start starter) time.Duration { return git(start, "status") }),
		compare("`git checkout` of 10,000 files", 31, 1.03, root, func(start starter) time.Duration { return git(start, "checkout", "-q", "-") }),
	)
}

func (l *lab) goBuild() []result {
	root := l.dir(l.disk, "build")
	check(os.WriteFile(root+"/main.go", []byte("package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println() }\n"), 0o644))
	return compare("`go build` with a cold cache", 15, 1.03, root, func(start starter) time.Duration {
		scratch := l.dir(root, "scratch")
		defer os.RemoveAll(scratch)
		cmd := l.command(root, "go", "build", "-o", scratch+"/main", "main.go")
		cmd.Env = slices.Concat(cmd.Env, []string{"GOCACHE=" + scratch + "/cache", "TMPDIR=" + scratch})
		return start.time(cmd)
	})
}
