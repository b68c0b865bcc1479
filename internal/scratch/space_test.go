//go:build linux || darwin

package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

// A lab makes spaces of one kind.
type lab struct {
	testworld.World
	create func(testworld.World) (*Space, error)
}

func forEachKind(t *testing.T, test func(lab)) {
	for name, create := range map[string]func(testworld.World) (*Space, error){
		"inside":  func(w testworld.World) (*Space, error) { return Inside(w.Root, nil) },
		"outside": func(w testworld.World) (*Space, error) { return Outside(w.Out, nil) },
		"private": func(w testworld.World) (*Space, error) {
			s, base := new(Space), w.Home+"/.local/state/contain/tmp"
			w.Must(os.MkdirAll(base, 0o700))
			w.Must(s.createPrivate(base))
			w.Must(os.MkdirAll(filepath.Dir(s.Dir)+"/work/work", 0o700))
			return s, os.Mkdir(s.Dir, 0o700)
		},
	} {
		t.Run(name, func(t *testing.T) { test(lab{testworld.New(t), create}) })
	}
}

// start makes a space that holds the files, once its sweep has ended.
func (l lab) start(files ...string) *Space {
	l.Helper()
	s, err := l.create(l.World)
	l.Must(err)
	<-s.swept
	for _, name := range files {
		l.Write(s.Dir+"/"+name, "text")
	}
	return s
}

func (l lab) sweep() { l.Must(l.start().Remove()) }

// age makes all of a space four days old.
func (l lab) age(s *Space) {
	then := time.Now().AddDate(0, 0, -keptDays-1)
	l.Must(filepath.WalkDir(filepath.Dir(s.Dir), func(path string, _ os.DirEntry, _ error) error { return os.Chtimes(path, then, then) }))
}

func isGone(s *Space) bool { return fspath.IsMissing(filepath.Dir(s.Dir)) }

func TestWorkIsKeptAndLitterIsNot(t *testing.T) {
	forEachKind(t, func(l lab) {
		litter := []string{"node-compile-cache/v22/a", "claude-1000/app/session/tasks/1.output", "claude-1000/fswatch-probe-b5c3/probe"}
		tidy := l.start(litter...)
		l.Write(tidy.Dir+"/a/b/empty", "")
		l.Must(os.Symlink(l.Write("~/notes", "text"), tidy.Dir+"/link"))
		if notices := Finish(tidy, nil); len(notices) > 0 || !isGone(tidy) {
			l.Errorf("a directory without work was kept: %q", notices)
		}

		used := l.start(append(litter, "claude-1000/app/session/scratchpad/plan.md", "go-build1.log")...)
		want := "the command left temp files, which are kept for 3 days in " + used.Dir + " (claude-1000, go-build1.log)"
		if notices := Finish(used); !slices.Equal(notices, []string{want}) {
			l.Errorf("got %q", notices)
		}
		l.sweep()
		if fspath.IsMissing(used.Dir+"/claude-1000/app/session/scratchpad/plan.md") || !fspath.IsMissing(used.Dir+"/"+litter[0]) {
			l.Error("it did not keep just the work")
		}
	})
}

func TestOneLineNamesEverySpace(t *testing.T) {
	forEachKind(t, func(l lab) {
		a, b := l.start("1", "2", "3", "4"), l.start("it's")
		notices := Finish(a, b)
		if len(notices) != 1 || !strings.HasSuffix(notices[0], a.Dir+" (1, 2, 3, and more) and in "+b.Dir+` ('it'\''s')`) {
			l.Errorf("got %q", notices)
		}
	})
}

func TestOnlyWhatWasLeftAloneForThreeDaysIsSwept(t *testing.T) {
	forEachKind(t, func(l lab) {
		recent, old, workedOn, live := l.start("f"), l.start("f"), l.start("d/f"), l.start("f")
		Finish(recent, old, workedOn)
		for _, s := range []*Space{old, workedOn, live} {
			l.age(s)
		}
		l.Write(workedOn.Dir+"/d/f", "more")
		l.sweep()
		if isGone(recent) || isGone(workedOn) || isGone(live) || !isGone(old) {
			l.Errorf("gone: recent %v, worked on %v, live %v, old %v", isGone(recent), isGone(workedOn), isGone(live), isGone(old))
		}
		Finish(live)
	})
}

func TestALaterRunFinishesKilledRuns(t *testing.T) {
	forEachKind(t, func(l lab) {
		idle, busy, orphaned := l.start("go-build1/a.o"), l.start("report.md"), l.start()
		survivor := exec.Command("cat")
		survivor.Env = []string{"TMPDIR=" + orphaned.Dir}
		input, err := survivor.StdinPipe()
		l.Must(err)
		l.Must(survivor.Start())
		l.age(busy) // it ran for days
		for _, s := range []*Space{idle, busy, orphaned} {
			s.release()
		}
		l.sweep()
		l.sweep()
		if !isGone(idle) || isGone(busy) || isGone(orphaned) {
			l.Errorf("gone: idle %v, busy %v, orphaned %v", isGone(idle), isGone(busy), isGone(orphaned))
		}

		l.Must(input.Close())
		l.Must(survivor.Wait())
		l.age(busy)
		l.sweep()
		if !isGone(busy) || !isGone(orphaned) {
			l.Errorf("gone in the end: busy %v, orphaned %v", isGone(busy), isGone(orphaned))
		}
	})
}

func TestStrangersAndPlantedSymlinksAreLeftAlone(t *testing.T) {
	w := testworld.New(t)
	kept := []string{w.Write("$O/contain.00000000/notes", ""), w.Write("~/tmp/go-build1/file", ""), w.Write("$R/.contain/cache/go-build1/file", "")}
	w.Must(os.Symlink(w.Home, w.Out+"/contain.11111111"))
	outside, err := Outside(w.Out, nil)
	w.Must(err)
	inside, err := Inside(w.Root, nil)
	w.Must(err)
	w.Must(os.Remove(inside.Dir))
	w.Must(os.Symlink("../cache", inside.Dir))
	Finish(outside, inside)
	for _, file := range kept {
		if fspath.IsMissing(file) {
			t.Errorf("%s was removed", file)
		}
	}
}

func TestKeptDirectoriesAreListedAndRemoved(t *testing.T) {
	forEachKind(t, func(l lab) {
		ended, killed, live := l.start("a", "b/c"), l.start("a"), l.start("a")
		Finish(ended)
		l.age(ended)
		killed.release()
		kept := slices.DeleteFunc(ListKept(l.Env("TMPDIR=$O"), l.Root), func(k Kept) bool { return !fspath.Within(filepath.Dir(l.Root), k.Dir) })
		if len(kept) != 2 || kept[0].Dir != ended.Dir || kept[0].Bytes != 8 || kept[1].Dir != killed.Dir {
			l.Fatalf("got %+v", kept)
		}
		for _, k := range append(kept, kept...) {
			l.Must(k.Remove())
		}
		if !isGone(ended) || !isGone(killed) || isGone(live) {
			l.Error("it did not remove just the kept ones")
		}
		Finish(live)
	})
}

func TestParallelRunsNeverSweepEachOther(t *testing.T) {
	forEachKind(t, func(l lab) {
		var runs sync.WaitGroup
		for range 8 {
			runs.Go(func() {
				for range 15 {
					s, err := l.create(l.World)
					if err != nil {
						l.Error(err)
						return
					}
					<-s.swept
					if err := os.WriteFile(s.Dir+"/file", nil, 0o600); err != nil {
						l.Error(err)
					}
					if notices := Finish(s); len(notices) > 0 || !isGone(s) {
						l.Errorf("%s is left: %q", s.Dir, notices)
					}
				}
			})
		}
		runs.Wait()
	})
}
