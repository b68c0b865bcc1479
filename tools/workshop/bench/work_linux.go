package main

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

const manyFiles = 10000

// compare races a workload bare and in each kind of boundary, launch included.
// The target is for the run in namespaces.
func compare(measure string, rounds int, target float64, root string, work func(starter) time.Duration) []result {
	under := func(start starter) trial { return func() time.Duration { return work(start) } }
	m := raceByName(rounds, map[string]trial{
		"bare":       under(bare),
		"namespaces": under(inNamespaces(root)),
		"guard":      under(guarded(root)),
		"bubblewrap": under(bubblewrap(root)),
	})
	return []result{
		ratio(measure+" with namespaces, to bare", m["namespaces"], m["bare"], target),
		ratio("The same with the guard", m["guard"], m["bare"], 0),
		ratio("The same in bubblewrap", m["bubblewrap"], m["bare"], 0),
	}
}

func (l *lab) untar() []result {
	root := l.dir(l.memory, "tar")
	archive := filepath.Join(root, "files.tar") // bubblewrap hides the rest of /dev/shm
	check(l.command(l.populate(l.dir(l.memory, "files"), manyFiles, "x"), "tar", "cf", archive, ".").Run())
	return compare("`tar x` of 10,000 files on tmpfs", 21, 1.1, root, func(start starter) time.Duration {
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
		compare("`git status` of 10,000 files", 101, 0, root, func(start starter) time.Duration { return git(start, "status") }),
		compare("`git checkout` of 10,000 files", 15, 1.05, root, func(start starter) time.Duration { return git(start, "checkout", "-q", "-") }),
	)
}

func (l *lab) goBuild() []result {
	root := l.dir(l.disk, "build")
	check(os.WriteFile(root+"/main.go", []byte("package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println() }\n"), 0o644))
	return compare("`go build` with a cold cache", 5, 1.05, root, func(start starter) time.Duration {
		scratch := l.dir(root, "scratch")
		defer os.RemoveAll(scratch)
		cmd := l.command(root, "go", "build", "-o", scratch+"/main", "main.go")
		cmd.Env = slices.Concat(cmd.Env, []string{"GOCACHE=" + scratch + "/cache", "TMPDIR=" + scratch})
		return start.time(cmd)
	})
}
